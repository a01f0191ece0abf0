__global__ void reverse(const int *in, int *out) {
  __shared__ int stage[64];
  int t = threadIdx.x;
  stage[t] = in[t];
  // Something is missing here.
  out[t] = stage[63 - t];
}
