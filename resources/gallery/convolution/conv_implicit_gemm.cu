// Convolution as an implicit GEMM: the im2col matrix is gathered a tile at a time and never stored.
constexpr int TILE = 16;

__global__ void conv_implicit_gemm(const float* __restrict__ input, const float* __restrict__ filter,
                                   float* __restrict__ output, int C, int H, int W, int K, int R) {
  __shared__ float filter_tile[TILE][TILE];
  __shared__ float patch_tile[TILE][TILE];

  const int P = H - R + 1, Q = W - R + 1;
  const int depth = C * R * R;
  const int n = blockIdx.z;
  const int k = blockIdx.y * TILE + threadIdx.y;
  const int pq = blockIdx.x * TILE + threadIdx.x;
  const int p = pq / Q, q = pq % Q;

  float acc = 0.f;
  for (int base = 0; base < depth; base += TILE) {
    const int fa = base + threadIdx.x;
    filter_tile[threadIdx.y][threadIdx.x] = (k < K && fa < depth) ? filter[k * depth + fa] : 0.f;

    const int crs = base + threadIdx.y;
    const int c = crs / (R * R), r = crs / R % R, s = crs % R;
    patch_tile[threadIdx.y][threadIdx.x] =
        (crs < depth && pq < P * Q) ? input[((n * C + c) * H + p + r) * W + q + s] : 0.f;
    __syncthreads();

#pragma unroll
    for (int i = 0; i < TILE; ++i) acc += filter_tile[threadIdx.y][i] * patch_tile[i][threadIdx.x];
    __syncthreads();
  }
  if (k < K && pq < P * Q) output[(n * K + k) * P * Q + pq] = acc;
}

void conv_forward(const float* input, const float* filter, float* output, int N, int C, int H, int W, int K, int R) {
  const dim3 grid(((H - R + 1) * (W - R + 1) + TILE - 1) / TILE, (K + TILE - 1) / TILE, N);
  conv_implicit_gemm<<<grid, dim3(TILE, TILE)>>>(input, filter, output, C, H, W, K, R);
}
