// One step of a bitonic sort in global memory: partners at distance j are ordered, up or down by bit k.
__global__ void bitonic_step(float *values, unsigned n, unsigned j, unsigned k) {
  unsigned i = threadIdx.x + blockDim.x * blockIdx.x;
  unsigned partner = i ^ j;
  if (partner <= i || partner >= n) return;

  bool ascending = (i & k) == 0;
  float mine = values[i], theirs = values[partner];
  if (ascending ? mine > theirs : mine < theirs) {
    values[i] = theirs;
    values[partner] = mine;
  }
}

// n is a power of two.
void bitonic_sort(float *values, unsigned n) {
  for (unsigned k = 2; k <= n; k <<= 1)
    for (unsigned j = k >> 1; j > 0; j >>= 1) bitonic_step<<<(n + 255) / 256, 256>>>(values, n, j, k);
}
