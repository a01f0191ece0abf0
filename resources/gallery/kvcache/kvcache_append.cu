// Append to a KV cache: each sequence's new keys and values go after those that it already has.
// The new ones are [batch, fresh, heads, dim], and the caches [batch, heads, capacity, dim].
#include <cuda_fp16.h>

__global__ void append_kv(half *k_cache, half *v_cache, const half *k_new, const half *v_new, const int *lengths,
                          int batch, int fresh, int heads, int dim, int capacity) {
  const int t = blockIdx.x, b = blockIdx.y;
  if (b >= batch) return;
  const int slot = lengths[b] + t;
  if (slot >= capacity) return;

  for (int e = threadIdx.x; e < heads * dim; e += blockDim.x) {
    const int h = e / dim, d = e % dim;
    const int from = (b * fresh + t) * heads * dim + e;
    const int to = ((b * heads + h) * capacity + slot) * dim + d;
    k_cache[to] = k_new[from];
    v_cache[to] = v_new[from];
  }
}

void update_cache(half *k_cache, half *v_cache, const half *k_new, const half *v_new, const int *lengths, int batch,
                  int fresh, int heads, int dim, int capacity) {
  append_kv<<<dim3(fresh, batch), 256>>>(k_cache, v_cache, k_new, v_new, lengths, batch, fresh, heads, dim, capacity);
}
