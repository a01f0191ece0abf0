// RMS normalisation in bfloat16: a warp divides its token by the root of its mean square.
#include <cuda_bf16.h>

__global__ void rms_norm_kernel(__nv_bfloat16* out, const __nv_bfloat16* input, const __nv_bfloat16* weight,
                                const float epsilon, const int num_tokens, const int hidden_size) {
  const int token = blockIdx.x * (blockDim.x / warpSize) + threadIdx.x / warpSize;
  const int lane = threadIdx.x % warpSize;
  if (token >= num_tokens) return;

  float variance = 0.0f;
  for (int idx = lane; idx < hidden_size; idx += warpSize) {
    const float x = __bfloat162float(input[token * hidden_size + idx]);
    variance += x * x;
  }
  for (int offset = warpSize / 2; offset > 0; offset /= 2) variance += __shfl_down_sync(0xffffffff, variance, offset);
  const float scale = rsqrtf(__shfl_sync(0xffffffff, variance, 0) / hidden_size + epsilon);

  for (int idx = lane; idx < hidden_size; idx += warpSize) {
    const float x = __bfloat162float(input[token * hidden_size + idx]);
    out[token * hidden_size + idx] = __float2bfloat16(x * scale * __bfloat162float(weight[idx]));
  }
}

void rms_norm(__nv_bfloat16* out, const __nv_bfloat16* input, const __nv_bfloat16* weight, float epsilon,
              int num_tokens, int hidden_size) {
  rms_norm_kernel<<<(num_tokens + 3) / 4, 128>>>(out, input, weight, epsilon, num_tokens, hidden_size);
}
