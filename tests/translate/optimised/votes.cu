// For blocks of 128 threads.

__device__ float warpSum(float value) {
  for (int offset = 16; offset > 0; offset >>= 1) value += __shfl_xor_sync(~0u, value, offset);
  return value;
}

__global__ void sumAndNaN(const float* x, float* sums, int* flags, int n) {
  const int row = blockIdx.x * 4 + threadIdx.x / 32;
  float sum = 0;
  bool isOdd = false;
  for (int i = threadIdx.x % 32; i < n; i += 32) {
    const float value = x[row * n + i];
    sum += value;
    isOdd |= value != value || value > 0.99f;
  }
  sum = warpSum(sum);
  const int any = __any_sync(~0u, isOdd);
  if (threadIdx.x % 32 == 0) {
    sums[row] = sum;
    flags[row] = any;
  }
}

__global__ void countByWarps(const float* x, int* counts) {
  __shared__ int partial[4];
  const int own = __popc(__ballot_sync(~0u, x[blockIdx.x * 128 + threadIdx.x] > 0.5f));
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x == 0) counts[blockIdx.x] = partial[0] + partial[1] + partial[2] + partial[3];
}

__global__ void countByBarrier(const float* x, int* counts) {
  const int count = __syncthreads_count(x[blockIdx.x * 128 + threadIdx.x] > 0.5f);
  if (threadIdx.x == 0) counts[blockIdx.x] = count;
}

__global__ void countEvenLanes(const float* x, int* counts) {
  const int i = blockIdx.x * 128 + threadIdx.x;
  const int count = __popc(__ballot_sync(~0u, x[i] > 0.5f) & 0x55555555u);
  if (threadIdx.x % 32 == 0) counts[i / 32] = count;
}

__global__ void anyAbove(const float* x, int* flags, int n) {
  int found = 0;
  for (int i = threadIdx.x; i < n; i += 128)
    if (x[blockIdx.x * n + i] > 0.998f) found = 1;
  found = __syncthreads_or(found);
  if (threadIdx.x == 0) flags[blockIdx.x] = found;
}

__global__ void allBelow(const float* x, int* flags, int n) {
  bool holds = true;
  for (int i = threadIdx.x; i < n; i += 128) holds = holds && x[blockIdx.x * n + i] < 0.998f;
  holds = __syncthreads_and(holds);
  if (threadIdx.x == 0) flags[blockIdx.x] = holds;
}

__global__ void packBits(const float* x, unsigned* words, int n) {
  const int i = blockIdx.x * 128 + threadIdx.x;
  const unsigned bits = __ballot_sync(~0u, i < n && x[i] > 0.5f);
  if (threadIdx.x % 32 == 0 && i < n) words[i / 32] = bits;
}

__global__ void lastSign(const float* x, int* counts, int n) {
  int sign = 0;
  for (int i = threadIdx.x; i < n; i += 128) {
    const float value = x[blockIdx.x * n + i];
    if (value > 0.7f) sign = 1;
    if (value < 0.3f) sign = 0;
  }
  const int count = __syncthreads_count(sign);
  if (threadIdx.x == 0) counts[blockIdx.x] = count;
}

// For one warp.
__global__ void threeRows(const float* a, const float* b, const float* c, float* y, int n, int m) {
  float first = 0, second = 0, third = 0;
  for (int i = threadIdx.x; i < n; i += 32) first += a[blockIdx.x * n + i];
  for (int i = threadIdx.x; i < m; i += 32) second += b[blockIdx.x * m + i];
  for (int i = threadIdx.x; i < n + m; i += 32) third += c[blockIdx.x * 99 + i];
  const float total = warpSum(first) * warpSum(second) - warpSum(third);
  if (threadIdx.x == 0) y[blockIdx.x] = total;
}
