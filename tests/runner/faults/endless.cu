// Doubling an even number never gives one.
__global__ void endless(const float *x, float *y, int n) {
  for (unsigned step = n; step != 1; step *= 2) y[threadIdx.x] += x[step % 8];
}
