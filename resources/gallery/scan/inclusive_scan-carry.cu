// Scan of a long array, second phase: each tile adds the scanned total of the tiles before it.
__global__ void add_carry(int *out, const int *scanned_totals, int n) {
  const int gid = blockIdx.x * blockDim.x + threadIdx.x;
  if (blockIdx.x > 0 && gid < n) out[gid] += scanned_totals[blockIdx.x - 1];
}

void second_phase(int *out, const int *scanned_totals, int n) {
  add_carry<<<(n + 511) / 512, 512>>>(out, scanned_totals, n);
}
