// One radix-4 pass of a Stockham FFT of n points: transforms of length p become transforms of length 4 p.
__device__ inline float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
__device__ inline float2 operator-(float2 a, float2 b) { return {a.x - b.x, a.y - b.y}; }

__device__ inline float2 twiddle(float2 v, float angle) {
  const float c = __cosf(angle), s = __sinf(angle);
  return {v.x * c - v.y * s, v.x * s + v.y * c};
}

__global__ void stockham_radix4(const float2* __restrict__ x, float2* __restrict__ y, int n, int p) {
  const int quarter = n / 4;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= quarter) return;
  const int k = i % p;
  const float alpha = -1.57079632679f * k / p;

  const float2 u0 = x[i];
  const float2 u1 = twiddle(x[i + quarter], alpha);
  const float2 u2 = twiddle(x[i + 2 * quarter], 2 * alpha);
  const float2 u3 = twiddle(x[i + 3 * quarter], 3 * alpha);

  const float2 v0 = u0 + u2, v1 = u0 - u2, v2 = u1 + u3, d = u1 - u3;
  const float2 v3 = {d.y, -d.x};

  const int j = (i - k) * 4 + k;
  y[j] = v0 + v2;
  y[j + p] = v1 + v3;
  y[j + 2 * p] = v0 - v2;
  y[j + 3 * p] = v1 - v3;
}

void fft_pass(const float2* x, float2* y, int n, int p) {
  stockham_radix4<<<(n / 4 + 127) / 128, 128>>>(x, y, n, p);
}
