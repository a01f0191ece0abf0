#pragma once

#include "../include/tile_cuda.h"

#include <climits>
#include <cstdint>
#include <cuda_runtime.h>

namespace tile_cuda {

/// One call of the API. It keeps the first failure and its message, and does nothing after that.
class Call {
public:
  Call(const char* function, cudaStream_t stream);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// `complaint` starts with the argument's name.
  void require(bool holds, const char* complaint);
  void requireRange(const char* name, int value, int least = 0, int most = INT_MAX);
  void requirePointer(const char* name, const void* pointer, size_t alignment = sizeof(float));

  int multiprocessors();
  /// Device memory for the kernels of this call, which goes back in stream order. At most `maxLoans` times.
  float* borrow(size_t floats);

  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), dim3 grid, int threads, size_t sharedBytes, Arguments... arguments) {
    // Unlike <<<...>>>, this returns its own status, and so leaves the caller's pending error alone.
    const cudaLaunchConfig_t configuration{grid, dim3(threads), sharedBytes, stream_, nullptr, 0};
    if (!failed()) record("launching a kernel", cudaLaunchKernelEx(&configuration, kernel, arguments...));
  }

  bool failed() const { return status_ != cudaSuccess; }
  cudaError_t status() const { return status_; }

private:
  static constexpr int maxLoans = 5;

  void record(const char* step, cudaError_t status);
  void fail(cudaError_t status, const char* format, ...);

  const char* function_;
  cudaStream_t stream_;
  cudaError_t status_ = cudaSuccess;
  void* loans_[maxLoans] = {};
  int loanCount_ = 0;
};

inline bool isAligned(const void* pointer, size_t bytes) { return reinterpret_cast<uintptr_t>(pointer) % bytes == 0; }

constexpr int divideUp(int value, int divisor) { return value / divisor + (value % divisor != 0); }

} // namespace tile_cuda
