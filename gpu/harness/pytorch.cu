// The kernels of pytorch.py.
#include <cub/cub.cuh>
#include <cuda_fp16.h>

__global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

template <class T, int FACTOR> __global__ void scale(const T *x, T *y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] = float(x[i]) * FACTOR;
}
template __global__ void scale<float, 3>(const float *, float *, int);
template __global__ void scale<half, 3>(const half *, half *, int);
template __global__ void scale<half, 5>(const half *, half *, int);

__global__ void normalise(const float *x, float *y, int columns) {
  __shared__ cub::BlockReduce<float, 1024>::TempStorage room;
  __shared__ float total;
  float sum = 0;
  for (int i = threadIdx.x; i < columns; i += blockDim.x) sum += x[blockIdx.x * columns + i];
  sum = cub::BlockReduce<float, 1024>(room).Sum(sum, blockDim.x);
  if (threadIdx.x == 0) total = sum;
  __syncthreads();
  for (int i = threadIdx.x; i < columns; i += blockDim.x)
    y[blockIdx.x * columns + i] = x[blockIdx.x * columns + i] / total;
}

__global__ void add_and_normalise(float *x, float *residual, const float *weight, int columns) {
  __shared__ cub::BlockReduce<float, 1024>::TempStorage room;
  __shared__ float total;
  x += blockIdx.x * columns, residual += blockIdx.x * columns;
  float sum = 0;
  for (int i = threadIdx.x; i < columns; i += blockDim.x) sum += residual[i] += x[i];
  sum = cub::BlockReduce<float, 1024>(room).Sum(sum, blockDim.x);
  if (threadIdx.x == 0) total = sum;
  __syncthreads();
  for (int i = threadIdx.x; i < columns; i += blockDim.x) x[i] = residual[i] / total * weight[i];
}

__constant__ float weights[4];
__constant__ float bias = 0.5f;

__global__ void weigh(const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < 4) y[i] = weights[i] * x[i] + bias;
}

void set_weights(const float *values) { cudaMemcpyToSymbol(weights, values, sizeof weights); }
