// Nine-point Laplacian: a block loads its tile and halo together, clamping at the edges.
constexpr int TX = 32;
constexpr int TY = 8;

__device__ inline int clampi(int v, int lo, int hi) { return min(max(v, lo), hi); }

__global__ void laplacian9(float* __restrict__ dst, const float* __restrict__ src, int nx, int ny) {
  __shared__ float patch[TY + 2][TX + 2];
  const int x0 = blockIdx.x * TX, y0 = blockIdx.y * TY;

  for (int py = threadIdx.y; py < TY + 2; py += TY)
    for (int px = threadIdx.x; px < TX + 2; px += TX)
      patch[py][px] = src[clampi(y0 + py - 1, 0, ny - 1) * nx + clampi(x0 + px - 1, 0, nx - 1)];
  __syncthreads();

  const int x = x0 + threadIdx.x, y = y0 + threadIdx.y;
  if (x >= nx || y >= ny) return;
  const int cx = threadIdx.x + 1, cy = threadIdx.y + 1;
  const float edges = patch[cy - 1][cx] + patch[cy + 1][cx] + patch[cy][cx - 1] + patch[cy][cx + 1];
  const float corners = patch[cy - 1][cx - 1] + patch[cy - 1][cx + 1] + patch[cy + 1][cx - 1] + patch[cy + 1][cx + 1];
  dst[y * nx + x] = (4.f * edges + corners - 20.f * patch[cy][cx]) * (1.f / 6.f);
}

void apply_laplacian(float* dst, const float* src, int nx, int ny) {
  laplacian9<<<dim3((nx + TX - 1) / TX, (ny + TY - 1) / TY), dim3(TX, TY)>>>(dst, src, nx, ny);
}
