// Rows and arrays that threads take several elements of at a time.
#include <cuda_fp16.h>

__device__ float warpSum(float v) {
  for (int o = 16; o; o >>= 1) v += __shfl_xor_sync(~0u, v, o);
  return v;
}

__device__ float blockSum(float v) {
  __shared__ float s[32];
  for (int o = 16; o; o >>= 1) v += __shfl_xor_sync(~0u, v, o);
  __syncthreads();
  if (threadIdx.x % 32 == 0) s[threadIdx.x / 32] = v;
  __syncthreads();
  v = threadIdx.x % 32 < blockDim.x / 32 ? s[threadIdx.x % 32] : 0;
  for (int o = 16; o; o >>= 1) v += __shfl_xor_sync(~0u, v, o);
  return v;
}

struct alignas(16) H8 {
  half v[8];
};

__global__ void rms8(half* out, const half* in, const half* w, int d, float eps) {
  const H8* x = (const H8*)(in + (size_t)blockIdx.x * d);
  H8* y = (H8*)(out + (size_t)blockIdx.x * d);
  float s = 0;
  for (int i = threadIdx.x; i < d / 8; i += blockDim.x) {
    H8 p = x[i];
    for (int e = 0; e < 8; ++e) {
      float f = __half2float(p.v[e]);
      s += f * f;
    }
  }
  float r = rsqrtf(blockSum(s) / d + eps);
  for (int i = threadIdx.x; i < d / 8; i += blockDim.x) {
    H8 p = x[i], g = ((const H8*)w)[i], o;
    for (int e = 0; e < 8; ++e) o.v[e] = __float2half(__half2float(p.v[e]) * r * __half2float(g.v[e]));
    y[i] = o;
  }
}

__global__ void addTail(const float* a, const float* b, float* c, int n) {
  int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i + 3 < n) {
    float4 u = *(const float4*)(a + i), v = *(const float4*)(b + i);
    *(float4*)(c + i) = make_float4(u.x + v.x, u.y + v.y, u.z + v.z, u.w + v.w);
  } else
    for (int j = i; j < n; ++j) c[j] = a[j] + b[j];
}

__global__ void gridStrideSum(const float4* x, float* out, size_t n4) {
  __shared__ float s[8];
  float v = 0;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n4; i += (size_t)blockDim.x * gridDim.x) {
    float4 a = x[i];
    v += a.x + a.y + a.z + a.w;
  }
  v = warpSum(v);
  if (threadIdx.x % 32 == 0) s[threadIdx.x / 32] = v;
  __syncthreads();
  if (threadIdx.x < 32) {
    v = warpSum(threadIdx.x < 8 ? s[threadIdx.x] : 0);
    if (threadIdx.x == 0) atomicAdd(out, v);
  }
}

__global__ void gridStrideRows(const half* x, half* y, int rows, int cols) {
  __shared__ float s[4];
  for (int r = blockIdx.x; r < rows; r += gridDim.x) {
    float v = 0;
    for (int i = threadIdx.x; i < cols / 2; i += 128) {
      float2 a = __half22float2(((const half2*)(x + r * cols))[i]);
      v += a.x * a.x + a.y * a.y;
    }
    v = warpSum(v);
    __syncthreads();
    if (threadIdx.x % 32 == 0) s[threadIdx.x / 32] = v;
    __syncthreads();
    float q = rsqrtf((s[0] + s[1] + s[2] + s[3]) / cols + 1e-5f);
    for (int i = threadIdx.x; i < cols / 2; i += 128) {
      float2 a = __half22float2(((const half2*)(x + r * cols))[i]);
      ((half2*)(y + r * cols))[i] = __floats2half2_rn(a.x * q, a.y * q);
    }
  }
}

__global__ void downSum(const float* x, float* y, int n) {
  __shared__ float s[256];
  float v = 0;
  for (int i = n - 1 - (int)threadIdx.x; i >= 0; i -= 256) v += x[blockIdx.x * n + i];
  s[threadIdx.x] = v;
  __syncthreads();
  for (int o = 128; o; o >>= 1) {
    if (threadIdx.x < o) s[threadIdx.x] += s[threadIdx.x + o];
    __syncthreads();
  }
  if (!threadIdx.x) y[blockIdx.x] = s[0];
}

__global__ void threePass(const float4* x, float4* y, int n4) {
  x += blockIdx.x * n4;
  y += blockIdx.x * n4;
  float sum = 0;
  for (int i = threadIdx.x; i < n4; i += 256) {
    float4 v = x[i];
    v = {expf(v.x), expf(v.y), expf(v.z), expf(v.w)};
    y[i] = v;
    sum += v.x + v.y + v.z + v.w;
  }
  sum = blockSum(sum);
  for (int i = threadIdx.x; i < n4; i += 256) {
    float4 v = y[i];
    y[i] = {v.x / sum, v.y / sum, v.z / sum, v.w / sum};
  }
}

__global__ void cached(const float4* x, float4* y, int n4) {
  extern __shared__ float4 row[];
  x += blockIdx.x * n4;
  y += blockIdx.x * n4;
  float sum = 0;
  for (int i = threadIdx.x; i < n4; i += 256) {
    float4 v = x[i];
    row[i] = v;
    sum += v.x + v.y + v.z + v.w;
  }
  float mean = blockSum(sum) / (4 * n4);
  for (int i = threadIdx.x; i < n4; i += 256) {
    float4 v = row[i];
    y[i] = {v.x - mean, v.y - mean, v.z - mean, v.w - mean};
  }
}

__global__ void inPlaceVector(float4* x, int n) {
  x += blockIdx.x * n;
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += 256) {
    float4 v = x[i];
    sum += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
  }
  sum = rsqrtf(blockSum(sum));
  for (int i = threadIdx.x; i < n; i += 256) {
    float4 v = x[i];
    x[i] = {v.x * sum, v.y * sum, v.z * sum, v.w * sum};
  }
}
