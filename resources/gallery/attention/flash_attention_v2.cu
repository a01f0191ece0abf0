// FlashAttention-2: a block owns a tile of queries and streams the keys past them. The output stays in registers,
// is rescaled as the maximum grows, and is divided once at the end.
#include <cuda_fp16.h>
#include <cmath>

constexpr int HEAD_DIM = 64;
constexpr int BLOCK_Q = 64;
constexpr int BLOCK_KV = 16;

__global__ void __launch_bounds__(BLOCK_Q)
flash_attn_fwd(const half* __restrict__ q, const half* __restrict__ k, const half* __restrict__ v,
               half* __restrict__ out, int num_heads, int seq_len, float softmax_scale) {
  __shared__ float k_tile[BLOCK_KV][HEAD_DIM];
  __shared__ float v_tile[BLOCK_KV][HEAD_DIM];
  if (blockIdx.y >= num_heads) return;
  const int base = blockIdx.y * seq_len * HEAD_DIM;
  const int row = blockIdx.x * BLOCK_Q + threadIdx.x;

  float q_reg[HEAD_DIM], acc[HEAD_DIM];
#pragma unroll
  for (int d = 0; d < HEAD_DIM; ++d) {
    q_reg[d] = row < seq_len ? __half2float(q[base + row * HEAD_DIM + d]) : 0.f;
    acc[d] = 0.f;
  }
  float row_max = -INFINITY, row_sum = 0.f;

  for (int start = 0; start < seq_len; start += BLOCK_KV) {
    for (int e = threadIdx.x; e < BLOCK_KV * HEAD_DIM; e += BLOCK_Q) {
      const int j = e / HEAD_DIM, d = e % HEAD_DIM;
      const bool valid = start + j < seq_len;
      k_tile[j][d] = valid ? __half2float(k[base + (start + j) * HEAD_DIM + d]) : 0.f;
      v_tile[j][d] = valid ? __half2float(v[base + (start + j) * HEAD_DIM + d]) : 0.f;
    }
    __syncthreads();

    float scores[BLOCK_KV];
    float new_max = row_max;
#pragma unroll
    for (int j = 0; j < BLOCK_KV; ++j) {
      float s = 0.f;
#pragma unroll
      for (int d = 0; d < HEAD_DIM; ++d) s += q_reg[d] * k_tile[j][d];
      scores[j] = start + j < seq_len ? s * softmax_scale : -INFINITY;
      new_max = fmaxf(new_max, scores[j]);
    }

    const float correction = __expf(row_max - new_max);
    row_sum *= correction;
#pragma unroll
    for (int d = 0; d < HEAD_DIM; ++d) acc[d] *= correction;
#pragma unroll
    for (int j = 0; j < BLOCK_KV; ++j) {
      const float p = __expf(scores[j] - new_max);
      row_sum += p;
#pragma unroll
      for (int d = 0; d < HEAD_DIM; ++d) acc[d] += p * v_tile[j][d];
    }
    row_max = new_max;
    __syncthreads();
  }

  if (row < seq_len) {
#pragma unroll
    for (int d = 0; d < HEAD_DIM; ++d) out[base + row * HEAD_DIM + d] = __float2half(acc[d] / row_sum);
  }
}

void flash_attention(const half* q, const half* k, const half* v, half* out, int num_heads, int seq_len) {
  const dim3 grid((seq_len + BLOCK_Q - 1) / BLOCK_Q, num_heads);
  flash_attn_fwd<<<grid, BLOCK_Q>>>(q, k, v, out, num_heads, seq_len, 0.125f);
}
