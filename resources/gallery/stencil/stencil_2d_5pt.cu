// Jacobi relaxation: each inner point moves towards the mean of its four neighbours.
__global__ void relax(const float *in, float *out, int width, int height, float omega) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || x >= width - 1) return;
  if (y < 1 || y >= height - 1) return;

  int i = y * width + x;
  float across = in[i - 1] + in[i + 1];
  float down = in[i - width] + in[i + width];
  out[i] = (1.0f - omega) * in[i] + omega * 0.25f * (across + down);
}

void sweep(const float *in, float *out, int width, int height, float omega) {
  dim3 block(32, 8), grid((width + 31) / 32, (height + 7) / 8);
  relax<<<grid, block>>>(in, out, width, height, omega);
}
