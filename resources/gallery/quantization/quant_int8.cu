// Dynamic int8 quantisation: each row is scaled by its largest magnitude, and rounded.
#include <cstdint>

__global__ void quantize_rows_int8(const float* __restrict__ x, int8_t* __restrict__ q, float* __restrict__ scales,
                                   int rows, int cols) {
  __shared__ float warp_max[8];
  const int row = blockIdx.x;
  if (row >= rows) return;

  float amax = 0.f;
  for (int c = threadIdx.x; c < cols; c += blockDim.x) amax = fmaxf(amax, fabsf(x[row * cols + c]));
  for (int o = 16; o > 0; o >>= 1) amax = fmaxf(amax, __shfl_xor_sync(0xffffffff, amax, o));
  if ((threadIdx.x & 31) == 0) warp_max[threadIdx.x >> 5] = amax;
  __syncthreads();
  for (int w = 0; w < 8; ++w) amax = fmaxf(amax, warp_max[w]);

  if (threadIdx.x == 0) scales[row] = amax / 127.f;
  const float inverse = amax > 0.f ? 127.f / amax : 0.f;
  for (int c = threadIdx.x; c < cols; c += blockDim.x)
    q[row * cols + c] = static_cast<int8_t>(__float2int_rn(x[row * cols + c] * inverse));
}

void quantize_activations(const float* x, int8_t* q, float* scales, int rows, int cols) {
  quantize_rows_int8<<<rows, 256>>>(x, q, scales, rows, cols);
}
