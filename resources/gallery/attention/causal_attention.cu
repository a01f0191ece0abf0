// Causal attention: a warp for each query visits the keys up to its own position, with an online softmax.
// Each lane holds two of the head's 64 features.
#include <cmath>

constexpr int kHeadDim = 64;

__global__ void causal_attention(const float* __restrict__ query, const float* __restrict__ key,
                                 const float* __restrict__ value, float* __restrict__ context, int n_heads, int n_ctx,
                                 float scale) {
  const int lane = threadIdx.x;
  const int pos = blockIdx.x * blockDim.y + threadIdx.y;
  if (pos >= n_ctx || blockIdx.y >= n_heads) return;
  const size_t head = size_t(blockIdx.y) * n_ctx * kHeadDim;

  const float q0 = query[head + pos * kHeadDim + lane] * scale;
  const float q1 = query[head + pos * kHeadDim + lane + 32] * scale;
  float peak = -INFINITY, denom = 0.f, o0 = 0.f, o1 = 0.f;

  for (int past = 0; past <= pos; ++past) {
    const size_t at = head + past * kHeadDim + lane;
    float logit = q0 * key[at] + q1 * key[at + 32];
    for (int bit = 16; bit; bit >>= 1) logit += __shfl_xor_sync(0xffffffff, logit, bit);

    const float next_peak = fmaxf(peak, logit);
    const float shrink = expf(peak - next_peak);
    const float weight = expf(logit - next_peak);
    denom = denom * shrink + weight;
    o0 = o0 * shrink + weight * value[at];
    o1 = o1 * shrink + weight * value[at + 32];
    peak = next_peak;
  }
  context[head + pos * kHeadDim + lane] = o0 / denom;
  context[head + pos * kHeadDim + lane + 32] = o1 / denom;
}

void decoder_attention(const float* query, const float* key, const float* value, float* context, int n_heads,
                       int n_ctx) {
  causal_attention<<<dim3((n_ctx + 3) / 4, n_heads), dim3(32, 4)>>>(query, key, value, context, n_heads, n_ctx, 0.125f);
}
