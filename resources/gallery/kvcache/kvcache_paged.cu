// Write to a paged KV cache: a token's position picks a page through its sequence's page table, and a slot in it.
#include <cuda_bf16.h>
#include <cstdint>

constexpr int PAGE_SIZE = 16;

__global__ void write_paged_kv(const __nv_bfloat16* __restrict__ key, const __nv_bfloat16* __restrict__ value,
                               __nv_bfloat16* __restrict__ key_pages, __nv_bfloat16* __restrict__ value_pages,
                               const int32_t* __restrict__ page_table, int num_seqs, int seq_len, int pages_per_seq,
                               int width) {
  const int position = blockIdx.x;
  const int seq = blockIdx.y;
  if (seq >= num_seqs) return;

  const int64_t page = page_table[seq * pages_per_seq + position / PAGE_SIZE];
  const int64_t dst = (page * PAGE_SIZE + position % PAGE_SIZE) * width;
  const int64_t src = (int64_t(seq) * seq_len + position) * width;
  for (int i = threadIdx.x; i < width; i += blockDim.x) {
    key_pages[dst + i] = key[src + i];
    value_pages[dst + i] = value[src + i];
  }
}

void fill_pages(const __nv_bfloat16* key, const __nv_bfloat16* value, __nv_bfloat16* key_pages,
                __nv_bfloat16* value_pages, const int32_t* page_table, int num_seqs, int seq_len, int pages_per_seq,
                int width) {
  write_paged_kv<<<dim3(seq_len, num_seqs), 128>>>(key, value, key_pages, value_pages, page_table, num_seqs, seq_len,
                                                   pages_per_seq, width);
}
