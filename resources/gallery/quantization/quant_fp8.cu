// FP8 quantisation: fp16 values are divided by the tensor's scale, clamped, and stored as E4M3.
#include <cuda_fp16.h>
#include <cuda_fp8.h>

constexpr float kE4M3Max = 448.0f;

__global__ void scaled_fp8_quant(__nv_fp8_e4m3* __restrict__ out, const __half* __restrict__ input,
                                 const float* __restrict__ scale, int num_elems) {
  const float inverted_scale = 1.0f / *scale;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < num_elems; i += blockDim.x * gridDim.x) {
    const float x = __half2float(input[i]) * inverted_scale;
    out[i] = __nv_fp8_e4m3(fmaxf(-kE4M3Max, fminf(x, kE4M3Max)));
  }
}

void to_fp8(__nv_fp8_e4m3* out, const __half* input, const float* scale, int num_elems) {
  scaled_fp8_quant<<<(num_elems + 1023) / 1024, 256>>>(out, input, scale, num_elems);
}
