// Prefix sums, by three algorithms.

__global__ void blelloch(const float* x, float* y) {
  __shared__ float s[512];
  int t = threadIdx.x, o = 1;
  x += blockIdx.x * 512;
  y += blockIdx.x * 512;
  s[2 * t] = x[2 * t];
  s[2 * t + 1] = x[2 * t + 1];
  for (int d = 256; d > 0; d >>= 1) {
    __syncthreads();
    if (t < d) s[o * (2 * t + 2) - 1] += s[o * (2 * t + 1) - 1];
    o *= 2;
  }
  if (!t) s[511] = 0;
  for (int d = 1; d < 512; d *= 2) {
    o >>= 1;
    __syncthreads();
    if (t < d) {
      int a = o * (2 * t + 1) - 1, b = o * (2 * t + 2) - 1;
      float k = s[a];
      s[a] = s[b];
      s[b] += k;
    }
  }
  __syncthreads();
  y[2 * t] = s[2 * t];
  y[2 * t + 1] = s[2 * t + 1];
}

__global__ void brentKung(const float* x, float* y, int n) {
  __shared__ float s[512];
  int t = threadIdx.x, i = blockIdx.x * 512 + t;
  s[t] = i < n ? x[i] : 0;
  s[t + 256] = i + 256 < n ? x[i + 256] : 0;
  for (int o = 1; o <= 256; o *= 2) {
    __syncthreads();
    int k = (t + 1) * 2 * o - 1;
    if (k < 512) s[k] += s[k - o];
  }
  for (int o = 128; o > 0; o /= 2) {
    __syncthreads();
    int k = (t + 1) * 2 * o - 1;
    if (k + o < 512) s[k + o] += s[k];
  }
  __syncthreads();
  if (i < n) y[i] = s[t];
  if (i + 256 < n) y[i + 256] = s[t + 256];
}

__global__ void scanChunks(const float* x, float* y, int n) {
  __shared__ float w[8];
  float carry = 0;
  int t = threadIdx.x, lane = t % 32;
  x += blockIdx.x * n;
  y += blockIdx.x * n;
  for (int base = 0; base < n; base += 256) {
    float v = base + t < n ? x[base + t] : 0;
    for (int o = 1; o < 32; o *= 2) {
      float u = __shfl_up_sync(~0u, v, o);
      if (lane >= o) v += u;
    }
    if (lane == 31) w[t / 32] = v;
    __syncthreads();
    float before = 0, all = 0;
    for (int k = 0; k < 8; ++k) {
      if (k < t / 32) before += w[k];
      all += w[k];
    }
    if (base + t < n) y[base + t] = carry + before + v;
    carry += all;
    __syncthreads();
  }
}
