__global__ void flip(const float *in, float *out,
                     int rows, int cols) {
  __shared__ float tile[16][17];
  int tx = threadIdx.x, ty = threadIdx.y;
  int bx = blockIdx.x * 16, by = blockIdx.y * 16;

  if (by + ty < rows && bx + tx < cols)
    tile[ty][tx] = in[(by + ty) * cols + bx + tx];
  __syncthreads();
  if (bx + ty < cols && by + tx < rows)
    out[(bx + ty) * rows + by + tx] = tile[tx][ty];
}
