// Rotary position embedding as in GPT-NeoX: feature i is rotated together with feature i + dim / 2.
#include <cuda_fp16.h>

__global__ void rotate_half(const half* __restrict__ src, half* __restrict__ dst, const int* __restrict__ positions,
                            int tokens, int heads, int dim, float log2_base) {
  const int token = blockIdx.x;
  if (token >= tokens) return;
  const int half_dim = dim >> 1;
  const float position = static_cast<float>(positions[token]);

  for (int i = threadIdx.x; i < half_dim; i += blockDim.x) {
    float sine, cosine;
    sincosf(position * exp2f(-log2_base * i / half_dim), &sine, &cosine);
    for (int head = threadIdx.y; head < heads; head += blockDim.y) {
      const int lo = (token * heads + head) * dim + i;
      const int hi = lo + half_dim;
      const float a = __half2float(src[lo]);
      const float b = __half2float(src[hi]);
      dst[lo] = __float2half(a * cosine - b * sine);
      dst[hi] = __float2half(b * cosine + a * sine);
    }
  }
}

void rope_neox(const half* src, half* dst, const int* positions, int tokens, int heads, int dim) {
  rotate_half<<<tokens, dim3(64, 4)>>>(src, dst, positions, tokens, heads, dim, 13.287712f);
}
