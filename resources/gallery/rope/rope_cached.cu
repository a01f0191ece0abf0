// Rotary position embedding from tables: cosines and sines are read for each token's position, and queries and keys
// are rotated in place.
#include <cstdint>

inline __device__ void turn(float* head, const float* cos_row, const float* sin_row, int i, int half_size) {
  const float c = __ldg(cos_row + i);
  const float s = __ldg(sin_row + i);
  const float x = head[i];
  const float y = head[half_size + i];
  head[i] = x * c - y * s;
  head[half_size + i] = y * c + x * s;
}

__global__ void rotary_from_cache(const int64_t* __restrict__ positions, float* __restrict__ query,
                                  float* __restrict__ key, const float* __restrict__ cos_table,
                                  const float* __restrict__ sin_table, int num_tokens, int q_heads, int kv_heads,
                                  int head_size) {
  const int token = blockIdx.x;
  if (token >= num_tokens) return;
  const int half_size = head_size / 2;
  const float* cos_row = cos_table + positions[token] * half_size;
  const float* sin_row = sin_table + positions[token] * half_size;

  for (int n = threadIdx.x; n < q_heads * half_size; n += blockDim.x)
    turn(query + (token * q_heads + n / half_size) * head_size, cos_row, sin_row, n % half_size, half_size);
  for (int n = threadIdx.x; n < kv_heads * half_size; n += blockDim.x)
    turn(key + (token * kv_heads + n / half_size) * head_size, cos_row, sin_row, n % half_size, half_size);
}

void rotary_embedding(const int64_t* positions, float* query, float* key, const float* cos_table,
                      const float* sin_table, int num_tokens, int q_heads, int kv_heads, int head_size) {
  rotary_from_cache<<<num_tokens, 256>>>(positions, query, key, cos_table, sin_table, num_tokens, q_heads, kv_heads,
                                         head_size);
}
