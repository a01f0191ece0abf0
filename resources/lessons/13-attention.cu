constexpr int D = 16; // the size of a head

// One thread for each query.
__global__ void attend(const float *Q, const float *K,
                       const float *V, float *O, int n) {
  int q = blockIdx.x * blockDim.x + threadIdx.x;
  if (q >= n) return;
  float peak = -INFINITY, sum = 0.0f, acc[D] = {};

  for (int k = 0; k < n; ++k) {
    float s = 0.0f;
    for (int d = 0; d < D; ++d)
      s += Q[q * D + d] * K[k * D + d];
    float next = fmaxf(peak, s);
    float keep = expf(peak - next), p = expf(s - next);
    sum = sum * keep + p;
    for (int d = 0; d < D; ++d)
      acc[d] = acc[d] * keep + p * V[k * D + d];
    peak = next;
  }
  for (int d = 0; d < D; ++d)
    O[q * D + d] = acc[d] / sum;
}
