// Kernels whose names, constants and control flow are awkward to write in Python.

#include <cuda_fp16.h>

__constant__ float weights[4] = {0.1f, -0.0f, 3e38f};
__device__ int bias = -7;

__global__ void names(const int *in, int *lambda, int grid, int ct, int launch, int names, int len, int tiles) {
  int range = threadIdx.x, sync = in[range] + grid, math = sync * ct, ZERO = math - launch, _runtime = ZERO ^ names;
  int is = _runtime + len, α = is + tiles, a$b = α * is;
  for (int None = 0; None < (len & 3); ++None) a$b += None * α;
  lambda[range] = a$b + sync + math + ZERO + _runtime;
}

__global__ void wide_constants(const unsigned *in, unsigned long long *out, long long a, unsigned long long b) {
  unsigned x = in[threadIdx.x];
  unsigned long long *mine = out + 6 * threadIdx.x;
  mine[0] = 4000000000u - x * 2654435761u;
  mine[1] = x < 7 ? 0xFFFFFFFFFFFFFFFFull : 0x8000000000000000ull;
  mine[2] = (1ull << (x & 63)) ^ b;
  mine[3] = (a - x) / -3 + (a - x) % 5;
  mine[4] = (unsigned char)(x + 200) + (signed char)(x * 77);
  mine[5] = max((long long)x, -9223372036854775807ll - 1);
}

__global__ void float_constants(const float *in, int *out, int n) {
  float x = in[threadIdx.x], zero = 0.0f;
  int *mine = out + 7 * threadIdx.x;
  if (n > 0) {
    zero = -0.0f;
    mine[0] = n;
  }
  mine[1] = __float_as_int(zero);
  mine[2] = __float_as_int(x > 0 ? INFINITY : -INFINITY);
  mine[3] = __float_as_int(x > 0 ? __int_as_float(0x7FFFFFFF) : 1e-45f);
  mine[4] = __double2hiint(x > 0 ? 0.1 : 1e300);
  mine[5] = __half_as_short(__hmul(__float2half(x), __float2half(0.1f)));
  mine[6] = __float_as_int(weights[threadIdx.x % 4]) + bias;
}

__global__ void narrow_scalars(float *out, bool flag, signed char c, unsigned short s, __half h, double d) {
  out[threadIdx.x] = (flag ? c : s) + __half2float(h) + (float)(d * threadIdx.x);
}

__global__ void constant_atomics(unsigned *counts, unsigned long long *wide, double *sums) {
  atomicAdd(&counts[threadIdx.x % 3], 1);
  atomicMin(&counts[3 + threadIdx.x % 2], 4000000000u);
  atomicOr(&wide[threadIdx.x % 2], 6);
  atomicExch(&wide[2 + threadIdx.x], 5);
  atomicAdd(&sums[threadIdx.x % 2], 0.5);
}

__global__ void rotation(const int *in, int *out, int n) {
  int a = in[threadIdx.x], b = n, c = 1, last = -1;
  for (int i = 0; i < (n & 7) + 2; ++i) {
    int old = a;
    a = b;
    b = c;
    c = old ^ i;
    last = i;
  }
  int p = n & 15, q = 3;
  do {
    int previous = p;
    p = q;
    q = previous - 1;
  } while (p + q > 0);
  out[threadIdx.x] = a + 3 * b + 5 * c + 7 * last + 11 * p + 13 * q;
}

struct Job {
  int2 lambda;
  const float *in[2];
  float taps[40];
  double scale;
};

__global__ void struct_and_reports(Job in, float *in_scale, float4 ct) {
  const float *chosen = threadIdx.x % 2 ? in.in[1] : in.in[0];
  if (in.taps[threadIdx.x] > 100) __trap();
  if (threadIdx.x == 3) printf("\"%d\\%llu\t%g\"\n", 7, 1ull << in.lambda.y, in.scale);
  in_scale[threadIdx.x] = chosen[threadIdx.x] * in.scale + ct.w + ((size_t)in_scale % 8);
}

// Only the innermost region uses what the outer loop varies.
__global__ void nested_deep(unsigned *out, const unsigned *in, int rows, int trips) {
  for (int row = 0; row < rows; ++row) {
    unsigned value = in[row * 40 + threadIdx.x];
    unsigned hash = 1;
    for (int i = 0; i < trips; ++i) {
      hash *= 5;
      for (int j = 0; j < trips; ++j) hash = (hash * 3 ^ value) * (i | j);
    }
    out[row * 40 + threadIdx.x] = hash;
  }
}

// Only the inner loop's bounds use what the outer loop varies.
__global__ void bounds_vary(unsigned *out, int rows) {
  for (int row = 0; row < rows; ++row) {
    unsigned hash = 1;
    for (int i = row; i < rows; ++i) hash = hash * 3 ^ i;
    out[row * 40 + threadIdx.x] = hash;
  }
}

// As nested_deep, but the threads share no counter of the outer loop.
__global__ void nested_in_divergent(unsigned *out, int trips) {
  unsigned sum = 0;
  for (unsigned left = threadIdx.x; left > 0; left /= 2) {
    unsigned hash = 1;
    for (int i = 0; i < trips; ++i) {
      hash *= 5;
      for (int j = 0; j < trips; ++j) hash = (hash * 3 ^ left) * (i | j);
    }
    sum += hash;
  }
  out[threadIdx.x] = sum;
}

__global__ void views_at_run_time(float *view_of, const float *a, const float *b, const int *start, int n, int k) {
  int row = blockIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x, base = *start & 7;
  if (column >= n) return;
  float sum = 0;
  for (int d = 0; d < k; ++d) sum += a[row * k + d] * b[base + d * n + column];
  view_of[row * n + column] = sum;
}

__global__ void fast_maths(const float* x, float* y, float scale) {
  float v = x[threadIdx.x], flushed;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(flushed) : "f"(v));
  y[threadIdx.x] = __fdividef(1.0f, 1.0f + __expf(-v)) + __tanhf(v) + flushed + __fdividef(scale, 3.0f) + __expf(2.0f);
}

__global__ void aligned_bound(const float* x, float* y, int math) {
  int i = blockIdx.x * 32 + threadIdx.x;
  if (threadIdx.x >= 32) return;
  float v = i < math ? x[i] : 0, sum = v;
  for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
  if (i < math) y[i] = v * sum;
}

__global__ void flat_rows(const short* x, const short* bias, short* y, int n, int width) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] + bias[i % width];
}
