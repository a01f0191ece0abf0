// Transpose: through a padded tile of shared memory.
__global__ void transpose(const float *in, float *out,
                          int rows, int cols) {
  __shared__ float tile[32][33];
  int tx = threadIdx.x, ty = threadIdx.y;

  int x = blockIdx.x * 32 + tx;
  int y = blockIdx.y * 32 + ty;
  if (x < cols && y < rows)
    tile[ty][tx] = in[y * cols + x];
  __syncthreads();

  x = blockIdx.y * 32 + tx;
  y = blockIdx.x * 32 + ty;
  if (x < rows && y < cols)
    out[y * rows + x] = tile[tx][ty];
}
