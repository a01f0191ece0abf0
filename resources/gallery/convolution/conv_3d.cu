// Volume convolution: a cubic filter, over the positions where it fits entirely.
__global__ void conv3d_valid(const float* __restrict__ volume, const float* __restrict__ kernel,
                             float* __restrict__ out, int depth, int rows, int cols, int ksize) {
  const int out_d = depth - ksize + 1, out_r = rows - ksize + 1, out_c = cols - ksize + 1;
  const int c = blockIdx.x * blockDim.x + threadIdx.x;
  const int r = blockIdx.y * blockDim.y + threadIdx.y;
  const int d = blockIdx.z;
  if (d >= out_d || r >= out_r || c >= out_c) return;

  float acc = 0.f;
  for (int kd = 0; kd < ksize; ++kd)
    for (int kr = 0; kr < ksize; ++kr)
      for (int kc = 0; kc < ksize; ++kc)
        acc += volume[((d + kd) * rows + r + kr) * cols + c + kc] * kernel[(kd * ksize + kr) * ksize + kc];
  out[(d * out_r + r) * out_c + c] = acc;
}

void conv3d(const float* volume, const float* kernel, float* out, int depth, int rows, int cols, int ksize) {
  const dim3 grid((cols - ksize + 32) / 32, (rows - ksize + 8) / 8, depth - ksize + 1);
  conv3d_valid<<<grid, dim3(32, 8)>>>(volume, kernel, out, depth, rows, cols, ksize);
}
