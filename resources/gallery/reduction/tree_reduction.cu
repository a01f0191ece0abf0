// Tree reduction: a sum through shared memory, with a stride that halves.
__global__ void total(const float *in, float *out, int n) {
  __shared__ float partial[256];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  partial[t] = i < n ? in[i] : 0.0f;
  __syncthreads();

  for (int s = blockDim.x / 2; s > 0; s >>= 1) {
    if (t < s) partial[t] += partial[t + s];
    __syncthreads();
  }
  if (t == 0) atomicAdd(out, partial[0]);
}

void sum(const float *in, float *out, int n) {
  total<<<(n + 255) / 256, 256>>>(in, out, n);
}
