__global__ void halve(const float *in, float *out,
                      int rows, int cols) {
  int a = blockIdx.x * blockDim.x + threadIdx.x;
  int b = blockIdx.y * blockDim.y + threadIdx.y;
  int row = a, col = b;
  if (row < rows && col < cols)
    out[row * cols + col] = 0.5f * in[row * cols + col];
}
