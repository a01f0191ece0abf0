// The comment above each kernel is its label, which the test reads. The labels are model-labelled.

// gemm naive_gemm
__global__ void blas(int m, int n, int depth, float alpha, const float *a, const float *b, float beta, float *c) {
  const unsigned r = blockIdx.x * blockDim.x + threadIdx.x, q = blockIdx.y * blockDim.y + threadIdx.y;
  if (r < m && q < n) {
    float sum = 0.0;
    for (int k = 0; k < depth; ++k) sum = fmaf(a[r * depth + k], b[k * n + q], sum);
    c[r * n + q] = alpha * sum + beta * c[r * n + q];
  }
}

// gemm naive_gemm
__global__ void flat_transposed(const int *a, const int *b, int *c, int n, int depth) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int *left = a + (size_t)(i / n) * depth, *right = b + (size_t)(i % n) * depth;
  int sum = 0;
  for (int k = 0; k < depth; ++k) sum += *left++ * *right++;
  c[i] = sum;
}

// gemm naive_gemm
__global__ void in_memory(const double *a, const double *b, double *c, int n) {
  int r = blockIdx.y * blockDim.y + threadIdx.y, q = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 0; k < n; ++k) c[r * n + q] += a[r * n + k] * b[k * n + q];
}

// gemm tiled_gemm
__global__ void tiled(const float *a, const float *b, float *c, int n) {
  __shared__ float as[16][16], bs[16][16];
  int tx = threadIdx.x, ty = threadIdx.y;
  float sum = 0.0f;
  for (int p = n * 16 * blockIdx.y, q = 16 * blockIdx.x; p < n * 16 * blockIdx.y + n; p += 16, q += 16 * n) {
    as[ty][tx] = a[p + n * ty + tx];
    bs[ty][tx] = b[q + n * ty + tx];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += as[ty][k] * bs[k][tx];
    __syncthreads();
  }
  c[n * 16 * blockIdx.y + 16 * blockIdx.x + n * ty + tx] = sum;
}

// gemm register_blocked
__global__ void blocked(const float *a, const float *b, float *c, int n, int depth) {
  __shared__ float as[64 * 8], bs[8 * 64];
  int tr = threadIdx.x / 16, tc = threadIdx.x % 16;
  float acc[16] = {0.0f}, ra[4], rb[4];
  a += blockIdx.y * 64 * depth;
  b += blockIdx.x * 64;
  for (int k0 = 0; k0 < depth; k0 += 8) {
    for (int e = threadIdx.x; e < 512; e += 256) {
      as[e] = a[e / 8 * depth + e % 8];
      bs[e] = b[e / 64 * n + e % 64];
    }
    __syncthreads();
    a += 8;
    b += 8 * n;
    for (int k = 0; k < 8; ++k) {
      for (int i = 0; i < 4; ++i) ra[i] = as[(tr * 4 + i) * 8 + k];
      for (int j = 0; j < 4; ++j) rb[j] = bs[k * 64 + tc * 4 + j];
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) acc[i * 4 + j] += ra[i] * rb[j];
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) c[(blockIdx.y * 64 + tr * 4 + i) * n + blockIdx.x * 64 + tc * 4 + j] = acc[i * 4 + j];
}

// gemm register_blocked
__global__ void two_by_two(const float *a, const float *b, float *c, int n) {
  int r = 2 * (blockIdx.y * blockDim.y + threadIdx.y), q = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  for (int k = 0; k < n; ++k) {
    float a0 = a[r * n + k], a1 = a[(r + 1) * n + k], b0 = b[k * n + q], b1 = b[k * n + q + 1];
    s0 += a0 * b0, s1 += a0 * b1, s2 += a1 * b0, s3 += a1 * b1;
  }
  c[r * n + q] = s0, c[r * n + q + 1] = s1, c[(r + 1) * n + q] = s2, c[(r + 1) * n + q + 1] = s3;
}
