// Global average pooling in NCHW: a warp takes the mean of each channel's plane.
__global__ void global_avg_pool(const float* __restrict__ x, float* __restrict__ y, int batch, int channels, int h,
                                int w) {
  const int c = blockIdx.x * blockDim.y + threadIdx.y;
  const int n = blockIdx.y;
  if (c >= channels || n >= batch) return;

  const int area = h * w;
  const float* plane = x + (size_t)(n * channels + c) * area;
  float sum = 0.f;
  for (int i = threadIdx.x; i < area; i += 32) sum += plane[i];
#pragma unroll
  for (int mask = 16; mask > 0; mask >>= 1) sum += __shfl_xor_sync(~0u, sum, mask);
  if (threadIdx.x == 0) y[n * channels + c] = sum / area;
}

void squeeze(const float* x, float* y, int batch, int channels, int h, int w) {
  global_avg_pool<<<dim3((channels + 3) / 4, batch), dim3(32, 4)>>>(x, y, batch, channels, h, w);
}
