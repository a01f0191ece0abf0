// Kernels whose launchers use scratch memory to speed up large launches. scratch.py runs them.
#include <cuda_fp16.h>

__global__ void product(const float* A, const float* B, float* C, int M, int N, int K) {
  const int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
  if (row >= M || column >= N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) sum += A[row * K + k] * B[k * N + column];
  C[row * N + column] = sum;
}

// Each A is stored by columns, and the product is added to C.
__global__ void batched(const float* A, const float* B, float* C, int M, int N, int K) {
  const int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x, batch = blockIdx.z;
  if (row >= M || column >= N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) sum += A[batch * M * K + k * M + row] * B[batch * K * N + k * N + column];
  C[batch * M * N + row * N + column] += sum;
}

// As in a mixture of experts, each product of the batch chooses its B.
__global__ void chosen(const float* A, const float* B, float* C, int M, int N, int K, const int* choices) {
  const int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x, batch = blockIdx.z;
  if (row >= M || column >= N) return;
  B += choices[batch] * K * N;
  float sum = 0;
  for (int k = 0; k < K; ++k) sum += A[(batch * M + row) * K + k] * B[k * N + column];
  C[(batch * M + row) * N + column] = sum;
}

__global__ void half_product(const __half* A, const __half* B, float* C, int M, int N, int K) {
  const int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
  if (row >= M || column >= N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) sum += __half2float(A[row * K + k]) * __half2float(B[k * N + column]);
  C[row * N + column] = sum;
}

__global__ void tally(const int* labels, const float* weights, unsigned* counts, float* totals, int width, int height) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x >= width || y >= height) return;
  const int label = labels[y * width + x];
  if (label == -1) return;
  atomicAdd(&counts[label], 1);
  atomicAdd(&totals[label], weights[y * width + x]);
}
