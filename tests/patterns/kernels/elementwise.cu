// The comment above each kernel is its label, which the test reads. The labels are model-labelled.

// elementwise simple
__global__ void relu(float *v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (v[i] < 0.0f) v[i] = 0.0f; else v[i] = v[i] * 2.0f;
}

// elementwise simple
__global__ void add_strided(const float *a, const float *b, float *c, size_t n) {
  for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += (size_t)gridDim.x * blockDim.x)
    c[i] = a[i] + b[i];
}

// elementwise simple
__global__ void add_bias(const float *in, const float *bias, float *out, int rows, int cols) {
  int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y * blockDim.y + threadIdx.y;
  if (r < rows && c < cols) out[r * cols + c] = in[r * cols + c] + bias[c];
}

// elementwise simple
__global__ void gelu(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 0.5f * in[i] * (1.0f + tanhf(0.79788f * (in[i] + 0.044715f * in[i] * in[i] * in[i])));
}

// elementwise simple
__global__ void grey(const unsigned char *rgb, unsigned char *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = (rgb[3 * i] * 77 + rgb[3 * i + 1] * 150 + rgb[3 * i + 2] * 29) >> 8;
}

// elementwise simple
__global__ void iota(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = i;
}

// elementwise simple
__global__ void newton(const float *in, float *out, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float a = in[i], root = a;
  for (int s = 0; s < steps; ++s) root = 0.5f * (root + a / root);
  out[i] = root;
}

// elementwise simple
__global__ void four_each(const float *in, float *out) {
  int base = blockIdx.x * 1024 + threadIdx.x;
  for (int j = 0; j < 4; ++j) out[base + j * 256] += in[base + j * 256];
}

// elementwise vectorized
__global__ void scale4(const float4 *in, float4 *out, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 v = in[i];
  v.x *= a, v.y *= a, v.z *= a, v.w *= a;
  out[i] = v;
}

// elementwise transpose
__global__ void flip(const float *in, float *out, int rows, int cols) {
  int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y * blockDim.y + threadIdx.y;
  if (r < rows && c < cols) out[c * rows + r] = in[r * cols + c];
}

// elementwise transpose
__global__ void flip_flat(const float *in, float *out, int rows, int cols) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * cols) out[(i % cols) * rows + i / cols] = in[i];
}

// elementwise transpose
__global__ void flip_tiled(const float *in, float *out, int side) {
  __shared__ float tile[32][33];
  for (int j = 0; j < 32; j += 8)
    tile[threadIdx.y + j][threadIdx.x] = in[(blockIdx.y * 32 + threadIdx.y + j) * side + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  for (int j = 0; j < 32; j += 8)
    out[(blockIdx.x * 32 + threadIdx.y + j) * side + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y + j];
}
