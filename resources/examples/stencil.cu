// Stencil: the mean of four neighbours.
__global__ void relax(const float *in, float *out,
                      int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || x >= width - 1) return;
  if (y < 1 || y >= height - 1) return;

  int i = y * width + x;
  float across = in[i - 1] + in[i + 1];
  float down = in[i - width] + in[i + width];
  out[i] = 0.25f * (across + down);
}
