// Online softmaxes, each with another update and another merge.
#include <cub/cub.cuh>

struct MD {
  float m, d;
};

__device__ MD mergeBigger(MD a, MD b) {
  bool big = a.m > b.m;
  MD hi = big ? a : b, lo = big ? b : a;
  return {hi.m, hi.d + lo.d * __expf(lo.m - hi.m)};
}

__global__ void branchy(const float* x, float* y, int n) {
  int row = blockIdx.x * 32 + threadIdx.x;
  float m = -INFINITY, d = 0;
  for (int i = 0; i < n; ++i) {
    float v = x[row * n + i];
    if (v > m) {
      d = d * expf(m - v) + 1;
      m = v;
    } else
      d += expf(v - m);
  }
  for (int i = 0; i < n; ++i) y[row * n + i] = expf(x[row * n + i] - m) / d;
}

__global__ void rescaleThenTree(const float* x, float* y, int n) {
  __shared__ float s[256];
  const float* r = x + blockIdx.x * n;
  int t = threadIdx.x;
  float m = -INFINITY, d = 0;
  for (int i = t; i < n; i += 256) {
    float v = r[i];
    if (v > m) {
      d *= expf(m - v);
      m = v;
    }
    d += expf(v - m);
  }
  s[t] = m;
  __syncthreads();
  for (int o = 128; o; o /= 2) {
    if (t < o) s[t] = fmaxf(s[t], s[t + o]);
    __syncthreads();
  }
  float M = s[0];
  __syncthreads();
  s[t] = d * expf(m - M);
  __syncthreads();
  for (int o = 128; o; o /= 2) {
    if (t < o) s[t] += s[t + o];
    __syncthreads();
  }
  for (int i = t; i < n; i += 256) y[blockIdx.x * n + i] = expf(r[i] - M) / s[0];
}

__global__ void pairs(const float* x, float* y, int n) {
  __shared__ MD s[4];
  const float* r = x + blockIdx.x * n;
  int t = threadIdx.x;
  MD v{-FLT_MAX, 0};
  for (int i = t; i < n; i += 128) v = mergeBigger(v, {r[i], 1});
  for (int o = 16; o; o /= 2) v = mergeBigger(v, {__shfl_xor_sync(~0u, v.m, o), __shfl_xor_sync(~0u, v.d, o)});
  if (t % 32 == 0) s[t / 32] = v;
  __syncthreads();
  v = mergeBigger(mergeBigger(s[0], s[1]), mergeBigger(s[2], s[3]));
  for (int i = t; i < n; i += 128) y[blockIdx.x * n + i] = __expf(r[i] - v.m) / v.d;
}

// A NaN would stop these maxima from being maxima, but it makes every result NaN anyway.
__global__ void oneEach(const float* x, float* y) {
  __shared__ MD s[2];
  int t = threadIdx.x, at = blockIdx.x * 64 + t;
  MD v{x[at], 1};
  for (int o = 16; o; o /= 2) v = mergeBigger(v, {__shfl_xor_sync(~0u, v.m, o), __shfl_xor_sync(~0u, v.d, o)});
  if (t % 32 == 0) s[t / 32] = v;
  __syncthreads();
  v = mergeBigger(s[0], s[1]);
  y[at] = __expf(x[at] - v.m) * (1 / v.d);
}

__global__ void vectors(const float4* x, float* lse, int n4) {
  float m = -1e30f, d = 0;
  for (int i = threadIdx.x; i < n4; i += 32) {
    float4 v = x[blockIdx.x * n4 + i];
    float next = fmaxf(m, fmaxf(fmaxf(v.x, v.y), fmaxf(v.z, v.w)));
    d = d * exp2f((m - next) * 1.442695f) + exp2f((v.x - next) * 1.442695f) + exp2f((v.y - next) * 1.442695f) +
        exp2f((v.z - next) * 1.442695f) + exp2f((v.w - next) * 1.442695f);
    m = next;
  }
  for (int o = 16; o; o /= 2) {
    float mo = __shfl_down_sync(~0u, m, o), other = __shfl_down_sync(~0u, d, o), next = fmaxf(m, mo);
    d = d * exp2f((m - next) * 1.442695f) + other * exp2f((mo - next) * 1.442695f);
    m = next;
  }
  if (!threadIdx.x) lse[blockIdx.x] = m + logf(d);
}

struct Merge {
  __device__ MD operator()(MD a, MD b) const {
    bool big = a.m > b.m;
    MD hi = big ? a : b, lo = big ? b : a;
    return {hi.m, hi.d + lo.d * __expf(lo.m - hi.m)};
  }
};

__global__ void cubOnline(const float* x, float* y, int n) {
  using R = cub::BlockReduce<MD, 256>;
  __shared__ typename R::TempStorage tmp;
  __shared__ MD total;
  MD v{-3e38f, 0};
  x += blockIdx.x * n;
  y += blockIdx.x * n;
  for (int i = threadIdx.x; i < n; i += 256) v = Merge()(v, {x[i], 1});
  v = R(tmp).Reduce(v, Merge());
  if (!threadIdx.x) total = v;
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += 256) y[i] = __expf(x[i] - total.m) / total.d;
}
