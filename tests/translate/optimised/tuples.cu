// Argmaxes and variances.
#include <cfloat>

// Of equal values, the tree keeps that of the thread whose number is the lowest when its bits are reversed.
__global__ void argmaxTree(const float* x, int* where, float* best, int n) {
  __shared__ float sv[256];
  __shared__ int si[256];
  int t = threadIdx.x, at = -1;
  float v = -FLT_MAX;
  for (int i = t; i < n; i += 256) {
    float e = x[blockIdx.x * n + i];
    if (e > v) {
      v = e;
      at = i;
    }
  }
  sv[t] = v;
  si[t] = at;
  __syncthreads();
  for (int o = 128; o; o /= 2) {
    if (t < o && sv[t + o] > sv[t]) {
      sv[t] = sv[t + o];
      si[t] = si[t + o];
    }
    __syncthreads();
  }
  if (!t) {
    where[blockIdx.x] = si[0];
    best[blockIdx.x] = sv[0];
  }
}

__global__ void argminLowest(const float* x, int* where, int n) {
  __shared__ float sv[4];
  __shared__ int si[4];
  int t = threadIdx.x, at = 0;
  float v = INFINITY;
  for (int i = t; i < n; i += 128) {
    float e = x[blockIdx.x * n + i];
    if (e < v) {
      v = e;
      at = i;
    }
  }
  for (int o = 16; o; o /= 2) {
    float ov = __shfl_xor_sync(~0u, v, o);
    int oi = __shfl_xor_sync(~0u, at, o);
    if (ov < v || (ov == v && oi < at)) {
      v = ov;
      at = oi;
    }
  }
  if (t % 32 == 0) {
    sv[t / 32] = v;
    si[t / 32] = at;
  }
  __syncthreads();
  if (t < 32) {
    v = t < 4 ? sv[t] : INFINITY;
    at = t < 4 ? si[t] : 0;
    for (int o = 16; o; o /= 2) {
      float ov = __shfl_down_sync(~0u, v, o);
      int oi = __shfl_down_sync(~0u, at, o);
      if (ov < v) {
        v = ov;
        at = oi;
      } else if (ov == v)
        at = min(at, oi);
    }
    if (!t) where[blockIdx.x] = at;
  }
}

__global__ void ternaryMax(const float* x, float* y, int n) {
  __shared__ float s[256];
  int t = threadIdx.x;
  float m = -INFINITY;
  for (int i = t; i < n; i += 256) m = x[blockIdx.x * n + i] > m ? x[blockIdx.x * n + i] : m;
  s[t] = m;
  __syncthreads();
  for (int o = 128; o; o /= 2) {
    if (t < o) s[t] = s[t] > s[t + o] ? s[t] : s[t + o];
    __syncthreads();
  }
  if (!t) y[blockIdx.x] = s[0];
}

struct W {
  float mean, m2;
  int n;
};

__device__ W combine(W a, W b) {
  if (b.n == 0) return a;
  if (a.n == 0) return b;
  int n = a.n + b.n;
  float d = b.mean - a.mean, share = (float)b.n / n;
  return {a.mean + d * share, a.m2 + b.m2 + d * d * a.n * share, n};
}

__global__ void welfordBlock(const float* x, float* mean, float* var, int n) {
  __shared__ W s[4];
  int t = threadIdx.x;
  W w{0, 0, 0};
  for (int i = t; i < n; i += 128) {
    float v = x[blockIdx.x * n + i], d = v - w.mean;
    w.n++;
    w.mean += d / w.n;
    w.m2 += d * (v - w.mean);
  }
  for (int o = 16; o; o /= 2)
    w = combine(w, {__shfl_down_sync(~0u, w.mean, o), __shfl_down_sync(~0u, w.m2, o), __shfl_down_sync(~0u, w.n, o)});
  if (t % 32 == 0) s[t / 32] = w;
  __syncthreads();
  if (!t) {
    for (int k = 1; k < 4; ++k) w = combine(w, s[k]);
    mean[blockIdx.x] = w.mean;
    var[blockIdx.x] = w.m2 / w.n;
  }
}

__global__ void welfordRow(const float* x, float* var, int n) {
  int row = blockIdx.x * 64 + threadIdx.x;
  float mean = 0, m2 = 0;
  for (int i = 0; i < n; ++i) {
    float v = x[row * n + i], d = v - mean;
    mean += d / (i + 1);
    m2 += d * (v - mean);
  }
  var[row] = m2 / n;
}
