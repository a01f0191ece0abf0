// Layer normalisation: a block finds its row's mean and then its variance, and scales and shifts the row.
constexpr int kBlock = 256;

__device__ float warp_sum(float v) {
  for (int lanes = 16; lanes > 0; lanes >>= 1) v += __shfl_xor_sync(0xffffffff, v, lanes);
  return v;
}

__device__ float block_sum(float v) {
  __shared__ float per_warp[kBlock / 32];
  v = warp_sum(v);
  __syncthreads(); // The call before may still be reading.
  if (threadIdx.x % 32 == 0) per_warp[threadIdx.x / 32] = v;
  __syncthreads();
  return warp_sum(threadIdx.x % 32 < kBlock / 32 ? per_warp[threadIdx.x % 32] : 0.f);
}

__global__ void layer_norm(float* __restrict__ out, const float* __restrict__ in, const float* __restrict__ gamma,
                           const float* __restrict__ beta, int rows, int cols, float eps) {
  if (blockIdx.x >= rows) return;
  const float* x = in + (size_t)blockIdx.x * cols;
  float* y = out + (size_t)blockIdx.x * cols;

  float sum = 0.f;
  for (int c = threadIdx.x; c < cols; c += kBlock) sum += x[c];
  const float mean = block_sum(sum) / cols;

  float squares = 0.f;
  for (int c = threadIdx.x; c < cols; c += kBlock) {
    const float d = x[c] - mean;
    squares += d * d;
  }
  const float rstd = rsqrtf(block_sum(squares) / cols + eps);

  for (int c = threadIdx.x; c < cols; c += kBlock) y[c] = (x[c] - mean) * rstd * gamma[c] + beta[c];
}

void layer_norm_forward(float* out, const float* in, const float* gamma, const float* beta, int rows, int cols) {
  layer_norm<<<rows, kBlock>>>(out, in, gamma, beta, rows, cols, 1e-5f);
}
