// One warp for each row of 32.
__global__ void softmax(const float *in, float *out) {
  int i = blockIdx.x * 32 + threadIdx.x;
  float x = in[i];

  float peak = x;
  for (int m = 16; m > 0; m /= 2)
    peak = fmaxf(peak, __shfl_xor_sync(~0u, peak, m));

  float e = expf(x - peak);
  float sum = e;
  for (int m = 16; m > 0; m /= 2)
    sum += __shfl_xor_sync(~0u, sum, m);

  out[i] = e / sum;
}
