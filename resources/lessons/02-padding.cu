__global__ void brighten(const float *in, float *out,
                         int rows, int cols) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < cols && y < rows)
    out[y * cols + x] = 1.5f * in[y * cols + x];
}
