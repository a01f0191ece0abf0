// Embedding lookup: a block copies the table's row for one token.
#include <cstdint>

__global__ void embedding_lookup(const int64_t* ids, const float* table, float* out, int num_ids, int vocab, int dim) {
  const int n = blockIdx.x;
  if (n >= num_ids) return;
  const int64_t id = ids[n];
  if (id < 0 || id >= vocab) return;

  const float* row = table + id * dim;
  for (int d = threadIdx.x; d < dim; d += blockDim.x) out[(int64_t)n * dim + d] = row[d];
}

void embed(const int64_t* ids, const float* table, float* out, int num_ids, int vocab, int dim) {
  embedding_lookup<<<num_ids, 128>>>(ids, table, out, num_ids, vocab, dim);
}
