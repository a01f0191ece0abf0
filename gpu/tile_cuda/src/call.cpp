// Nothing here needs the C++ run-time library, so that a C compiler can link the archive.
#include "call.h"

#include <atomic>
#include <cstdarg>
#include <cstdio>

namespace tile_cuda {
namespace {

thread_local char message[256];

cudaError_t createPool(int device, cudaMemPool_t& pool) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  CUDA_CHECK(cudaMemPoolCreate(&pool, &properties));
  uint64_t keptBytes = uint64_t{320} << 20;
  return cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keptBytes);
}

/// The API has no handle to keep a workspace in. The default pool unmaps its memory at every synchronisation, which
/// costs more than a search, and its settings are the application's. So each device gets a pool, on first use.
cudaError_t currentPool(cudaMemPool_t& pool) {
  constexpr int maxDevices = 256;
  static std::atomic<cudaMemPool_t> pools[maxDevices];
  int device = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  if (device >= maxDevices) return cudaErrorInvalidDevice;
  pool = pools[device];
  if (pool) return cudaSuccess;

  // A graph capture would otherwise forbid these calls.
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  CUDA_CHECK(cudaThreadExchangeStreamCaptureMode(&mode));
  cudaMemPool_t created = nullptr;
  const cudaError_t status = createPool(device, created);
  if (status == cudaSuccess && pools[device].compare_exchange_strong(pool, created))
    pool = created;
  else if (created)
    cudaMemPoolDestroy(created);
  CUDA_CHECK(cudaThreadExchangeStreamCaptureMode(&mode));
  return status;
}

} // namespace

Call::Call(const char* function, cudaStream_t stream) : function_(function), stream_(stream) { message[0] = 0; }

Call::~Call() {
  for (int loan = 0; loan < loanCount_; ++loan) cudaFreeAsync(loans_[loan], stream_);
}

void Call::require(bool holds, const char* complaint) {
  if (!holds) fail(cudaErrorInvalidValue, "%s", complaint);
}

void Call::requireRange(const char* name, int value, int least, int most) {
  if (value < least) fail(cudaErrorInvalidValue, "%s is %d, and must be at least %d", name, value, least);
  if (value > most) fail(cudaErrorInvalidValue, "%s is %d, and must be at most %d", name, value, most);
}

void Call::requirePointer(const char* name, const void* pointer, size_t alignment) {
  if (!pointer) fail(cudaErrorInvalidValue, "%s is null", name);
  if (!isAligned(pointer, alignment)) fail(cudaErrorInvalidValue, "%s is not aligned to %zu bytes", name, alignment);
}

int Call::multiprocessors() {
  int device = 0, count = 0;
  if (!failed()) record("finding the device", cudaGetDevice(&device));
  if (!failed()) record("asking the device", cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device));
  return count;
}

float* Call::borrow(size_t floats) {
  cudaMemPool_t pool = nullptr;
  void* memory = nullptr;
  if (!failed()) record("making a memory pool", currentPool(pool));
  if (!failed())
    record("allocating a workspace", cudaMallocFromPoolAsync(&memory, floats * sizeof(float), pool, stream_));
  if (!failed()) loans_[loanCount_++] = memory;
  return static_cast<float*>(memory);
}

void Call::record(const char* step, cudaError_t status) {
  if (status != cudaSuccess) fail(status, "%s: %s", step, cudaGetErrorString(status));
}

void Call::fail(cudaError_t status, const char* format, ...) {
  if (failed()) return;
  status_ = status;
  const int used = std::snprintf(message, sizeof message, "%s: ", function_);
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message + used, sizeof message - used, format, arguments);
  va_end(arguments);
}

} // namespace tile_cuda

const char* tile_cuda_last_error(void) { return tile_cuda::message; }
