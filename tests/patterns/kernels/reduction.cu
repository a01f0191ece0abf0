// The comment above each kernel is its label, which the test reads. The labels are model-labelled.

// reduction tree_reduction
__global__ void halving(const float *in, float *out, int n) {
  extern __shared__ float s[];
  unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  s[t] = i < n ? in[i] : 0.0f;
  __syncthreads();
  for (unsigned d = blockDim.x / 2; d > 0; d >>= 1) {
    if (t < d) s[t] += s[t + d];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = s[0];
}

// reduction tree_reduction
__global__ void interleaved(const int *in, int *out) {
  __shared__ int s[256];
  int t = threadIdx.x;
  s[t] = in[blockIdx.x * 256 + t];
  __syncthreads();
  for (int d = 1; d < 256; d *= 2) {
    if (t % (2 * d) == 0 && s[t + d] > s[t]) s[t] = s[t + d];
    __syncthreads();
  }
  if (t != 0) return;
  out[blockIdx.x] = s[0];
}

// reduction tree_reduction
__global__ void unrolled(const float *in, float *out) {
  __shared__ volatile float s[64];
  int t = threadIdx.x;
  s[t] = in[blockIdx.x * 64 + t];
  __syncthreads();
  if (t < 32) {
    s[t] += s[t + 32]; s[t] += s[t + 16]; s[t] += s[t + 8];
    s[t] += s[t + 4]; s[t] += s[t + 2]; s[t] += s[t + 1];
  }
  if (!t) out[blockIdx.x] = s[0];
}

// reduction tree_reduction
__global__ void in_place(int *v, int *out) {
  int *mine = v + blockIdx.x * blockDim.x;
  int d = blockDim.x;
  while (d > 1) {
    d /= 2;
    if (threadIdx.x < d) mine[threadIdx.x] += mine[threadIdx.x + d];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = mine[0];
}

__device__ float warp_sum(float v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
  return v;
}

// reduction warp_shuffle
__global__ void two_levels(const float *in, float *out, int n) {
  __shared__ float sums[32];
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
  float v = warp_sum(i < n ? in[i] : 0.0f);
  if (lane == 0) sums[warp] = v;
  __syncthreads();
  if (warp == 0) {
    v = warp_sum(lane < blockDim.x / 32 ? sums[lane] : 0.0f);
    if (lane == 0) atomicAdd(out, v);
  }
}

// reduction warp_shuffle
__global__ void butterfly(const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = in[i];
  v = fmaxf(v, __shfl_xor_sync(~0u, v, 16)); v = fmaxf(v, __shfl_xor_sync(~0u, v, 8));
  v = fmaxf(v, __shfl_xor_sync(~0u, v, 4)); v = fmaxf(v, __shfl_xor_sync(~0u, v, 2));
  v = fmaxf(v, __shfl_xor_sync(~0u, v, 1));
  if (i % 32 == 0 && i >= 0) out[i / 32] = v;
}

// reduction multi_block
__global__ void dot(const float *a, const float *b, float *out, int n) {
  __shared__ float s[128];
  float sum = 0.0f;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) sum += a[i] * b[i];
  s[threadIdx.x] = sum;
  __syncthreads();
  for (int d = 64; d; d >>= 1) {
    if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d];
    __syncthreads();
  }
  if (threadIdx.x == 0) atomicAdd(out, s[0]);
}

// reduction multi_block
__global__ void all_atomic(const int *in, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicMax(out, in[i]);
}

// reduction segmented
__global__ void row_by_thread(const float *in, float *out, int rows, int cols) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows) return;
  float peak = -1e30f;
  for (int c = 0; c < cols; ++c)
    if (in[r * cols + c] > peak) peak = in[r * cols + c];
  out[r] = peak;
}

// reduction segmented
__global__ void column_mean(const float *in, float *out, int rows, int cols) {
  int c = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0.0f;
  for (int r = 0; r < rows; ++r) sum += in[r * cols + c];
  out[c] = sum / rows;
}

// reduction segmented
__global__ void by_offsets(const float *in, const int *offsets, float *out) {
  float sum = 0.0f;
  for (int j = offsets[blockIdx.x] + threadIdx.x; j < offsets[blockIdx.x + 1]; j += 32) sum += in[j];
  sum = warp_sum(sum);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}
