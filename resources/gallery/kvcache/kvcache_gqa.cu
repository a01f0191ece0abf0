// Grouped-query attention's cache read: every query head gets a copy of the key and value head that its group shares.
#include <cuda_fp16.h>

__global__ void repeat_kv(const __half* k_cache, const __half* v_cache, __half* k_out, __half* v_out, int batch,
                          int n_q_heads, int n_kv_heads, int seq, int max_seq, int head_dim) {
    const int elem = blockIdx.x * blockDim.x + threadIdx.x;
    const int q_head = blockIdx.y;
    const int b = blockIdx.z;
    if (elem >= seq * head_dim || b >= batch) return;

    const int kv_head = q_head / (n_q_heads / n_kv_heads);
    const int in_idx = (b * n_kv_heads + kv_head) * max_seq * head_dim + elem;
    const int out_idx = (b * n_q_heads + q_head) * seq * head_dim + elem;
    k_out[out_idx] = k_cache[in_idx];
    v_out[out_idx] = v_cache[in_idx];
}

void expand_kv(const __half* k_cache, const __half* v_cache, __half* k_out, __half* v_out, int batch, int n_q_heads,
               int n_kv_heads, int seq, int max_seq, int head_dim) {
    dim3 grid((seq * head_dim + 255) / 256, n_q_heads, batch);
    repeat_kv<<<grid, 256>>>(k_cache, v_cache, k_out, v_out, batch, n_q_heads, n_kv_heads, seq, max_seq, head_dim);
}
