// The kernels of contracts.py.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void shift(const float *x, const float *bias, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2.0f * x[i] + (bias ? bias[i] : 1.0f);
}

__global__ void scale(const __nv_bfloat16 *x, __nv_bfloat16 *y, float factor, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = __float2bfloat16(factor * __bfloat162float(x[i]));
}

__global__ void product(const half *A, const half *B, half *C, int M, int N, int K) {
  int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= M || col >= N) return;
  float sum = 0.0f;
  for (int k = 0; k < K; ++k) sum += __half2float(A[row * K + k]) * __half2float(B[k * N + col]);
  C[row * N + col] = __float2half(sum);
}

__global__ void add_up(const int *x, int *sum, int n) {
  __shared__ int partial[128];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  partial[t] = i < n ? x[i] : 0;
  __syncthreads();
  for (int half_count = 64; half_count > 0; half_count /= 2) {
    if (t < half_count) partial[t] += partial[t + half_count];
    __syncthreads();
  }
  if (t == 0) atomicAdd(sum, partial[0]);
}

// These give the conversions their block shapes.
void launch_each() {
  shift<<<40, 128>>>(nullptr, nullptr, nullptr, 5001);
  scale<<<40, 128>>>(nullptr, nullptr, 1.7f, 5001);
  product<<<dim3(9, 9), dim3(16, 16)>>>(nullptr, nullptr, nullptr, 136, 136, 72);
  add_up<<<40, 128>>>(nullptr, nullptr, 5001);
}
