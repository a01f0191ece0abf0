// A stand-in for libcuda.so.1, with as much as the runner calls. Device memory is the file that $FAKE_GPU_MEMORY names,
// and a device pointer is an offset in it. It runs no cubin: it acts out the kernels of tests/runner/faults by their
// names.

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <map>
#include <string>
#include <sys/mman.h>
#include <unistd.h>

namespace {

using Pointer = uint64_t;
using Clock = std::chrono::steady_clock;

enum Error { Success = 0, OutOfMemory = 2, NoDevice = 100, NotFound = 500, NotReady = 600, IllegalAddress = 700 };

struct Gpu {
  uint8_t* memory = nullptr; ///< Its first word counts the bytes in use, for all processes.
  size_t bytes = 0;
  Error fault = Success;
  std::string kernel;
};

Gpu& gpu() {
  static Gpu state;
  return state;
}

Error copy(void* to, const void* from, size_t bytes) {
  std::memmove(to, from, bytes);
  return gpu().fault;
}

template <class Value>
Error give(Value* place, Value value) {
  *place = value;
  return gpu().fault;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

Error cuInit(unsigned) {
  const char* path = secure_getenv("FAKE_GPU_MEMORY");
  const int file = path != nullptr ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return NoDevice;
  gpu().bytes = lseek(file, 0, SEEK_END);
  gpu().memory = static_cast<uint8_t*>(mmap(nullptr, gpu().bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  close(file);
  return Success;
}

Error cuGetErrorString(Error error, const char** text) {
  *text = error == NoDevice ? "no CUDA-capable device is detected" : "an illegal memory access was encountered";
  return Success;
}

Error cuDriverGetVersion(int* version) { return give(version, 13000); }
Error cuDeviceGetName(char* name, int, int) { return copy(name, "Fake GPU", sizeof "Fake GPU"); }

Error cuDeviceGetAttribute(int* value, int attribute, int) {
  const std::map<int, int> values{{13, 1'000'000}, {16, 2}, {36, 1'000'000}, {37, 64}, {38, 4096}, {75, 9}, {76, 0}};
  return give(value, values.at(attribute));
}

Error cuMemGetInfo_v2(size_t* free, size_t* total) { return give(free, *total = gpu().bytes); }

Error cuMemAlloc_v2(Pointer* pointer, size_t bytes) {
  constexpr size_t page = 4096;
  if (bytes > gpu().bytes / 2) return OutOfMemory;
  std::atomic_ref used(*reinterpret_cast<uint64_t*>(gpu().memory));
  *pointer = page + used.fetch_add((bytes / page + 1) * page);
  return *pointer + bytes <= gpu().bytes ? Success : OutOfMemory;
}

Error cuMemAllocHost_v2(uint8_t** memory, size_t bytes) { return give(memory, new uint8_t[bytes]); }

Error cuMemFreeHost(const uint8_t* memory) {
  delete[] memory;
  return Success;
}

struct Handle {
  Pointer pointer;
  char rest[56]; // NOLINT(*-avoid-c-arrays)
};

Error cuIpcGetMemHandle(void* handle, Pointer pointer) { return copy(handle, &pointer, sizeof pointer); }
Error cuIpcOpenMemHandle_v2(Pointer* pointer, Handle handle, unsigned) { return give(pointer, handle.pointer); }
Error cuMemcpyHtoD_v2(Pointer to, const void* from, size_t bytes) { return copy(gpu().memory + to, from, bytes); }
Error cuMemcpyDtoH_v2(void* to, Pointer from, size_t bytes) { return copy(to, gpu().memory + from, bytes); }

Error cuMemcpyDtoDAsync_v2(Pointer to, Pointer from, size_t bytes, void*) {
  return copy(gpu().memory + to, gpu().memory + from, bytes);
}

Error cuMemsetD8Async(Pointer to, uint8_t value, size_t bytes, void*) {
  std::memset(gpu().memory + to, value, bytes);
  return gpu().fault;
}

Error cuStreamCreate(uint64_t* stream, unsigned) { return give(stream, uint64_t{7}); }
Error cuEventCreate(Clock::time_point** event, unsigned) { return give(event, new Clock::time_point); }
Error cuEventRecord(Clock::time_point* event, void*) { return give(event, Clock::now()); }
Error cuEventQuery(void*) { return NotReady; }

Error cuEventElapsedTime(float* milliseconds, const Clock::time_point* start, const Clock::time_point* end) {
  return give(milliseconds, std::chrono::duration<float, std::milli>(*end - *start).count());
}

Error cuModuleLoadData(void** module, const char* cubin) {
  return std::memcmp(cubin, "\177ELF", 4) == 0 ? give<void*>(module, &gpu()) : NotFound;
}

Error cuModuleGetFunction(void**, void*, const char* symbol) {
  gpu().kernel = symbol;
  return Success;
}

Error cuGetExportTable() { return NotFound; }
Error cuModuleGetGlobal_v2() { return NotFound; }

Error cuLaunchKernel(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*,
                     void** parameters, void**) {
  const auto is = [](const char* name) { return gpu().kernel.find(name) != std::string::npos; };
  if (is("endless")) pause();
  if (is("crash")) std::abort();
  if (is("wild")) gpu().fault = IllegalAddress;
  if (!is("twice") && !is("overrun")) return Success;
  const auto array = [&](int place) {
    return reinterpret_cast<float*>(gpu().memory + *static_cast<Pointer*>(parameters[place]));
  };
  const int count = *static_cast<int*>(parameters[2]) + (is("overrun") ? 1 : 0);
  for (int at = 0; at < count; ++at) array(1)[at] = 2 * array(0)[at];
  return Success;
}

#define DOES_NOTHING(name)                                                                                             \
  Error name() { return gpu().fault; }

DOES_NOTHING(cuDeviceGet)
DOES_NOTHING(cuDevicePrimaryCtxRetain)
DOES_NOTHING(cuCtxSetCurrent)
DOES_NOTHING(cuCtxSynchronize)
DOES_NOTHING(cuMemFree_v2)
DOES_NOTHING(cuIpcCloseMemHandle)
DOES_NOTHING(cuEventSynchronize)
DOES_NOTHING(cuEventDestroy_v2)
DOES_NOTHING(cuModuleUnload)
DOES_NOTHING(cuFuncSetAttribute)
DOES_NOTHING(cuStreamBeginCapture_v2)
DOES_NOTHING(cuStreamEndCapture)
DOES_NOTHING(cuGraphDestroy)
}
// NOLINTEND(readability-identifier-naming)
