// Dot product over the whole grid: a grid-stride loop, a sum for each block, and one atomic add for each block.
#include <algorithm>

__inline__ __device__ float warpReduceSum(float val) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2) val += __shfl_down_sync(0xffffffff, val, offset);
  return val;
}

__inline__ __device__ float blockReduceSum(float val) {
  static __shared__ float warpSums[32];
  int lane = threadIdx.x % warpSize;
  int wid = threadIdx.x / warpSize;

  val = warpReduceSum(val);
  if (lane == 0) warpSums[wid] = val;
  __syncthreads();

  val = (threadIdx.x < blockDim.x / warpSize) ? warpSums[lane] : 0.0f;
  if (wid == 0) val = warpReduceSum(val);
  return val;
}

__global__ void dotProduct(const float *x, const float *y, float *result, size_t n) {
  float sum = 0.0f;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) sum += x[i] * y[i];
  sum = blockReduceSum(sum);
  if (threadIdx.x == 0) atomicAdd(result, sum);
}

void dot(const float *x, const float *y, float *result, size_t n) {
  int blocks = (int)std::min<size_t>((n + 1023) / 1024, 2048);
  dotProduct<<<blocks, 256>>>(x, y, result, n);
}
