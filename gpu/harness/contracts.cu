// The kernels of contracts.py.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <torch/extension.h>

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

__global__ void stencil(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i - 1] + x[i] + x[i + 1];
}

__global__ void permute(const int *x, const int *at, int *y, int *counts, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  y[at[i]] = x[at[i]];
  atomicAdd(&counts[at[i]], 1);
}

__global__ void rectify(const float *x, float *y, int rows, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    for (int j = 0; j < rows; j++) y[j * n + i] = fmaxf(x[j * n + i], 0.0f);
}

__global__ void interleave(int *even, int *odd, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) even[2 * i] = i, odd[2 * i + 1] = -i;
}

__global__ void round_float(const float *x, float s, float *y) {
  float a = x[threadIdx.x], c = x[threadIdx.x + 128], p = a * a, *out = y + threadIdx.x;
  out[0] = p, out[128] = fmaf(a, a, -p), out[256] = fmaf(s, s, c);
  out[384] = __fmul_rn(a, a) + c, out[512] = __fadd_rn(a * s, c);
}

__global__ void round_double(const double *x, double s, double *y) {
  double a = x[threadIdx.x], c = x[threadIdx.x + 128], p = a * a, *out = y + threadIdx.x;
  out[0] = p, out[128] = fma(a, a, -p), out[256] = fma(s, s, c);
  out[384] = __dmul_rn(a, a) + c, out[512] = __dadd_rn(a * s, c);
}

__global__ void round_half(const half *x, half s, half *y) {
  half a = x[threadIdx.x], c = x[threadIdx.x + 128], p = a * a, *out = y + threadIdx.x;
  out[0] = p, out[128] = __hfma(a, a, -p), out[256] = __hfma(s, s, c);
  out[384] = __hmul_rn(a, a) + c, out[512] = __hadd_rn(a * s, c);
}

__device__ int total;
__constant__ int gain = 1;

__global__ void accumulate(const int *x) { atomicAdd(&total, x[threadIdx.x]); }

__global__ void report(int *y) { y[threadIdx.x] = gain * total; }

using Matrix = torch::PackedTensorAccessor32<float, 2, torch::RestrictPtrTraits>;

__global__ void add_column(const Matrix x, Matrix y) {
  if (threadIdx.x < x.size(1)) y[blockIdx.x][threadIdx.x] = x[blockIdx.x][threadIdx.x] + threadIdx.x;
}

// These give the conversions their block shapes.
void launch_each() {
  shift<<<40, 128>>>(nullptr, nullptr, nullptr, 5001);
  scale<<<40, 128>>>(nullptr, nullptr, 1.7f, 5001);
  product<<<dim3(9, 9), dim3(16, 16)>>>(nullptr, nullptr, nullptr, 136, 136, 72);
  add_up<<<40, 128>>>(nullptr, nullptr, 5001);
  stencil<<<40, 128>>>(nullptr, nullptr, 5001);
  permute<<<1, 128>>>(nullptr, nullptr, nullptr, nullptr, 3);
  rectify<<<8, 128>>>(nullptr, nullptr, 5, 1000);
  interleave<<<1, 128>>>(nullptr, nullptr, 100);
  round_float<<<1, 128>>>(nullptr, 1, nullptr);
  round_double<<<1, 128>>>(nullptr, 1, nullptr);
  round_half<<<1, 128>>>(nullptr, half(1.0f), nullptr);
  cudaMemcpyToSymbol(gain, nullptr, sizeof gain);
  accumulate<<<1, 128>>>(nullptr);
  report<<<1, 128>>>(nullptr);
  add_column<<<2, 128>>>(Matrix{}, Matrix{});
}
