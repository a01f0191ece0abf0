// Enough of the runtime's host side for launches to parse, and the device features that have no tile form.
#pragma once

enum cudaError { cudaSuccess };
typedef cudaError cudaError_t;
typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;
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

cudaError_t cudaMalloc(void*, size_t);
cudaError_t cudaMallocManaged(void*, size_t, unsigned = 1);
cudaError_t cudaFree(void*);
cudaError_t cudaMemcpy(void*, const void*, size_t, cudaMemcpyKind);
cudaError_t cudaMemset(void*, int, size_t);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaStreamSynchronize(cudaStream_t);
cudaError_t cudaGetLastError();
const char* cudaGetErrorString(cudaError_t);
cudaError_t cudaEventCreate(cudaEvent_t*);
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0);
cudaError_t cudaEventSynchronize(cudaEvent_t);
cudaError_t cudaEventElapsedTime(float*, cudaEvent_t, cudaEvent_t);
cudaError_t cudaEventDestroy(cudaEvent_t);

typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
#define __TS_TEXTURE(name)                                                                                             \
  template <class T, class... Position>                                                                                \
  __TS_REFUSE("cuTile has no textures", "Pass the data as a pointer, and index it.") T name(cudaTextureObject_t, Position...);
__TS_TEXTURE(tex1Dfetch)
__TS_TEXTURE(tex1D)
__TS_TEXTURE(tex2D)
__TS_TEXTURE(tex3D)

__TS_REFUSE("a tile kernel cannot abort", "Write an error code to an array, and return.") void __trap();
