// For blocks of 256 threads.

__global__ void dequantise(const unsigned char* codes, const float* book, const float* scales, float* y, int n) {
  __shared__ float table[256];
  table[threadIdx.x] = book[threadIdx.x];
  __syncthreads();
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) y[i] = table[codes[i]] * scales[i / 64];
}

__global__ void scaledAndReversed(const unsigned char* codes, const float* book, float* y, float scale) {
  __shared__ float table[32];
  if (threadIdx.x < 16) table[23 - threadIdx.x] = book[blockIdx.x * 32 + 2 * threadIdx.x] * scale;
  __syncthreads();
  const int i = blockIdx.x * 256 + threadIdx.x;
  y[i] = table[8 + (codes[i] & 15)];
}

__global__ void guardedIndex(const int* codes, const float* book, float* y) {
  __shared__ float table[256];
  table[threadIdx.x] = book[threadIdx.x];
  __syncthreads();
  const int i = blockIdx.x * 256 + threadIdx.x;
  const int code = codes[i] * 7 - 30;
  y[i] = code >= 0 && code < 256 ? table[code] : -1.0f;
}

__global__ void overwritesSource(const unsigned char* codes, float* book) {
  __shared__ float table[256];
  table[threadIdx.x] = book[threadIdx.x];
  __syncthreads();
  book[threadIdx.x] = table[codes[threadIdx.x]];
}

__global__ void patchedEntry(const unsigned char* codes, const float* book, float* y) {
  __shared__ float table[256];
  table[threadIdx.x] = book[threadIdx.x == 3 ? 200 : threadIdx.x];
  __syncthreads();
  y[threadIdx.x] = table[codes[threadIdx.x]];
}

__global__ void histogramAndSum(const float* x, int* histograms, float* sums) {
  __shared__ int bins[64];
  __shared__ float partial[256];
  const int t = threadIdx.x;
  if (t < 64) bins[t] = 0;
  partial[t] = x[blockIdx.x * 256 + t];
  __syncthreads();
  atomicAdd(&bins[min(63, max(0, static_cast<int>(partial[t] * 32 + 32)))], 1);
  __syncthreads();
  for (int half = 128; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t < 64) histograms[blockIdx.x * 64 + t] = bins[t];
  if (t == 0) sums[blockIdx.x] = partial[0];
}
