__global__ void prefix(const int *in, int *out) {
  __shared__ int run[32];
  int t = threadIdx.x;
  run[t] = in[blockIdx.x * 32 + t];
  __syncthreads();

  for (int d = 1; d < 32; d *= 2) {
    int mine = run[t];
    if (t >= d) mine = mine + run[t - d];
    __syncthreads();
    run[t] = mine;
    __syncthreads();
  }
  out[blockIdx.x * 32 + t] = run[t];
}
