// Enough of the runtime's host side for launches to parse.
#pragma once

enum cudaError { cudaSuccess };
typedef cudaError cudaError_t;
typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;
typedef struct cudaArray* cudaArray_t;
typedef struct cudaGraphicsResource* cudaGraphicsResource_t;
enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};

// Clang turns <<<...>>> into a call of one of these.
extern "C" __TS_BOTH int cudaConfigureCall(dim3 grid, dim3 block, size_t sharedBytes = 0, cudaStream_t = 0);
extern "C" __TS_BOTH int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes = 0, cudaStream_t = 0);

struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerMultiprocessor;
  int major, minor, multiProcessorCount, warpSize, regsPerBlock, l2CacheSize, memoryBusWidth;
  int maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxThreadsDim[3], maxGridSize[3];
};
enum { cudaStreamDefault, cudaStreamNonBlocking };
const char* cudaGetErrorString(cudaError_t);
const char* cudaGetErrorName(cudaError_t);

// Host code is never run, so these accept any arguments.
#define __TS_RUNTIME(name)                                                                                             \
  template <class... Arguments>                                                                                        \
  __TS_REFUSE("a cuTile kernel cannot call the CUDA runtime", "Make the call on the host.")                            \
  cudaError_t name(Arguments...);
__TS_RUNTIME(cudaMalloc)
__TS_RUNTIME(cudaMallocHost)
__TS_RUNTIME(cudaMallocManaged)
__TS_RUNTIME(cudaMallocPitch)
__TS_RUNTIME(cudaMallocAsync)
__TS_RUNTIME(cudaHostAlloc)
__TS_RUNTIME(cudaFree)
__TS_RUNTIME(cudaFreeHost)
__TS_RUNTIME(cudaFreeAsync)
__TS_RUNTIME(cudaMemcpy)
__TS_RUNTIME(cudaMemcpyAsync)
__TS_RUNTIME(cudaMemcpy2D)
__TS_RUNTIME(cudaMemcpyToSymbol)
__TS_RUNTIME(cudaMemcpyFromSymbol)
__TS_RUNTIME(cudaMemset)
__TS_RUNTIME(cudaMemsetAsync)
__TS_RUNTIME(cudaMemPrefetchAsync)
__TS_RUNTIME(cudaDeviceSynchronize)
__TS_RUNTIME(cudaDeviceReset)
__TS_RUNTIME(cudaDeviceGetAttribute)
__TS_RUNTIME(cudaGetDevice)
__TS_RUNTIME(cudaSetDevice)
__TS_RUNTIME(cudaGetDeviceCount)
__TS_RUNTIME(cudaGetDeviceProperties)
__TS_RUNTIME(cudaGetLastError)
__TS_RUNTIME(cudaPeekAtLastError)
__TS_RUNTIME(cudaStreamCreate)
__TS_RUNTIME(cudaStreamCreateWithFlags)
__TS_RUNTIME(cudaStreamDestroy)
__TS_RUNTIME(cudaStreamSynchronize)
__TS_RUNTIME(cudaStreamWaitEvent)
__TS_RUNTIME(cudaEventCreate)
__TS_RUNTIME(cudaEventRecord)
__TS_RUNTIME(cudaEventSynchronize)
__TS_RUNTIME(cudaEventElapsedTime)
__TS_RUNTIME(cudaEventDestroy)
__TS_RUNTIME(cudaProfilerStart)
__TS_RUNTIME(cudaProfilerStop)
