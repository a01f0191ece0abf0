// Kernels with much in common with elementwise ones, reductions or matrix products. The labels are model-labelled.

// scan inclusive_scan
__global__ void scan_shared(const float *in, float *out) {
  __shared__ float s[256];
  int t = threadIdx.x;
  s[t] = in[blockIdx.x * 256 + t];
  for (int d = 1; d < 256; d <<= 1) {
    __syncthreads();
    float before = t >= d ? s[t - d] : 0.0f;
    __syncthreads();
    s[t] += before;
  }
  out[blockIdx.x * 256 + t] = s[t];
}

// scan exclusive_scan
__global__ void scan_blelloch(int *v, int *totals) {
  __shared__ int s[512];
  int t = threadIdx.x, step = 1;
  s[2 * t] = v[2 * t], s[2 * t + 1] = v[2 * t + 1];
  for (int d = 256; d > 0; d >>= 1, step *= 2) {
    __syncthreads();
    if (t < d) s[step * (2 * t + 2) - 1] += s[step * (2 * t + 1) - 1];
  }
  if (t == 0) totals[blockIdx.x] = s[511], s[511] = 0;
  for (int d = 1; d < 512; d *= 2) {
    step >>= 1;
    __syncthreads();
    if (t < d) {
      int left = step * (2 * t + 1) - 1, right = step * (2 * t + 2) - 1, kept = s[left];
      s[left] = s[right];
      s[right] += kept;
    }
  }
  __syncthreads();
  v[2 * t] = s[2 * t], v[2 * t + 1] = s[2 * t + 1];
}

// scan inclusive_scan
__global__ void scan_warp(int *v) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, sum = v[i];
  for (int d = 1; d < 32; d *= 2) {
    int before = __shfl_up_sync(~0u, sum, d);
    if (threadIdx.x % 32 >= d) sum += before;
  }
  v[i] = sum;
}

// scan inclusive_scan
__global__ void scan_rows(const float *in, float *out, int cols) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0.0f;
  for (int c = 0; c < cols; ++c) out[r * cols + c] = sum += in[r * cols + c];
}

// scan inclusive_scan
__global__ void scan_quadratic(const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0.0f;
  for (int j = 0; j <= i; ++j) sum += in[j];
  out[i] = sum;
}

// scan inclusive_scan
__global__ void decay(const float *in, float *out, int steps, int width) {
  int c = blockIdx.x * blockDim.x + threadIdx.x;
  float state = 0.0f;
  for (int s = 0; s < steps; ++s) out[s * width + c] = state = 0.9f * state + in[s * width + c];
}

// stencil stencil_1d_3pt
__global__ void stencil_3(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0 && i < n - 1) out[i] = in[i - 1] - 2.0f * in[i] + in[i + 1];
}

// stencil stencil_1d_5pt
__global__ void stencil_halo(const int *in, int *out) {
  __shared__ int s[262];
  int i = blockIdx.x * 256 + threadIdx.x + 3, t = threadIdx.x + 3, sum = 0;
  s[t] = in[i];
  if (threadIdx.x < 3) s[t - 3] = in[i - 3], s[t + 256] = in[i + 256];
  __syncthreads();
  for (int d = -3; d <= 3; ++d) sum += s[t + d];
  out[i] = sum;
}

// stencil stencil_1d_5pt
__global__ void stencil_clamped(const float *in, float *out, int n, int radius) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0.0f;
  for (int d = -radius; d <= radius; ++d) sum += in[min(max(i + d, 0), n - 1)];
  out[i] = sum;
}

// stencil stencil_1d_5pt
__global__ void stencil_periodic(const float *in, float *out, int n, int radius) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0.0f;
  for (int d = -radius; d <= radius; ++d) sum += in[(i + d + n) % n];
  out[i] = sum;
}

// convolution conv_1d
__global__ void convolve(const float *in, const float *taps, float *out, int width, int channels) {
  int at = blockIdx.x * blockDim.x + threadIdx.x, filter = blockIdx.y;
  float sum = 0.0f;
  for (int c = 0; c < channels; ++c)
    for (int k = 0; k < 3; ++k) sum += in[c * width + 2 * at + k] * taps[(filter * channels + c) * 3 + k];
  out[filter * width + at] = sum;
}

// pooling max_pool_2d
__global__ void pool(const float *in, float *out, int width) {
  int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y * blockDim.y + threadIdx.y;
  float peak = -1e30f;
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 2; ++j) peak = fmaxf(peak, in[(2 * r + i) * 2 * width + 2 * c + j]);
  out[r * width + c] = peak;
}

// normalization softmax
__global__ void softmax_thread(const float *in, float *out, int cols) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  float peak = -1e30f, sum = 0.0f;
  for (int c = 0; c < cols; ++c) peak = fmaxf(peak, in[r * cols + c]);
  for (int c = 0; c < cols; ++c) sum += out[r * cols + c] = expf(in[r * cols + c] - peak);
  for (int c = 0; c < cols; ++c) out[r * cols + c] /= sum;
}

// normalization softmax
__global__ void softmax_block(const float *in, float *out) {
  __shared__ float s[128];
  int t = threadIdx.x;
  float e = s[t] = expf(in[blockIdx.x * 128 + t]);
  __syncthreads();
  for (int d = 64; d > 0; d /= 2) {
    if (t < d) s[t] += s[t + d];
    __syncthreads();
  }
  out[blockIdx.x * 128 + t] = e / s[0];
}

// normalization softmax
__global__ void softmax_repeated(const float *in, float *out, int cols) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, r = i / cols;
  float sum = 0.0f;
  for (int c = 0; c < cols; ++c) sum += expf(in[r * cols + c]);
  out[i] = expf(in[i]) / sum;
}

// normalization rmsnorm
__global__ void rms_norm(const float *in, float *out, float *scales, int cols) {
  float sum = 0.0f;
  for (int c = threadIdx.x; c < cols; c += 32) sum += in[blockIdx.x * cols + c] * in[blockIdx.x * cols + c];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
  float scale = rsqrtf(sum / cols);
  if (threadIdx.x == 0) scales[blockIdx.x] = scale;
  for (int c = threadIdx.x; c < cols; c += 32) out[blockIdx.x * cols + c] = in[blockIdx.x * cols + c] * scale;
}

// histogram histogram_atomic
__global__ void histogram(const unsigned char *in, int *bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[in[i]], 1);
}

// histogram histogram_privatized
__global__ void histogram_private(const unsigned char *in, int *bins, int n) {
  __shared__ int s[256];
  s[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) atomicAdd(&s[in[i]], 1);
  __syncthreads();
  bins[blockIdx.x * 256 + threadIdx.x] = s[threadIdx.x];
}

// sparse spmv_csr_warp
__global__ void spmv_warp(const int *starts, const int *cols, const float *vals, const float *in, float *out) {
  int r = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  float sum = 0.0f;
  for (int j = starts[r] + lane; j < starts[r + 1]; j += 32) sum += vals[j] * in[cols[j]];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if (lane == 0) out[r] = sum;
}

// sparse spmv_coo
__global__ void spmv_coo(const int *rows, const int *cols, const float *vals, const float *in, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&out[rows[i]], vals[i] * in[cols[i]]);
}

// sparse spmm_csr
__global__ void spmm(const int *starts, const int *cols, const float *vals, const float *in, float *out, int n) {
  int r = blockIdx.y, c = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0.0f;
  for (int j = starts[r]; j < starts[r + 1]; ++j) sum += vals[j] * in[cols[j] * n + c];
  out[r * n + c] = sum;
}

// sparse sddmm
__global__ void sampled(const int *rows, const int *cols, const float *a, const float *b, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, r = rows[i], c = cols[i];
  float sum = 0.0f;
  for (int k = 0; k < n; ++k) sum += a[r * n + k] * b[c * n + k];
  out[i] = sum;
}

// embedding embedding_lookup
__global__ void lookup(const int *ids, const float *table, float *out, int width) {
  out[blockIdx.x * width + threadIdx.x] = table[ids[blockIdx.x] * width + threadIdx.x];
}

// sorting bitonic_sort
__global__ void bitonic_step(float *v, int distance, int run) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, other = i ^ distance;
  if (other > i && (v[i] > v[other]) == ((i & run) == 0)) {
    float kept = v[i];
    v[i] = v[other];
    v[other] = kept;
  }
}

// attention multi_head_attention
__global__ void attention(const float *q, const float *k, const float *v, float *out, int n, int width) {
  int r = blockIdx.y, c = threadIdx.x;
  float total = 0.0f, sum = 0.0f;
  for (int j = 0; j < n; ++j) {
    float score = 0.0f;
    for (int d = 0; d < width; ++d) score += q[r * width + d] * k[j * width + d];
    total += expf(score);
    sum += expf(score) * v[j * width + c];
  }
  out[r * width + c] = sum / total;
}

// none
__global__ void idle() {}
