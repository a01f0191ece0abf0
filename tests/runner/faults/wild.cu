// It writes far outside any allocation.
__global__ void wild(const float *x, float *y, int n) {
  y[(size_t)n << 32] = x[0];
}
