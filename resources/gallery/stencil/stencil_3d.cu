// Diffusion in three dimensions: a seven-point stencil over the inner points of a box.
#define IDX(i, j, k) ((i) + nx * ((j) + ny * (k)))

__global__ void diffuse3d(const float *T, float *Tnew, int nx, int ny, int nz, float c0, float c1)
{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int j = blockIdx.y * blockDim.y + threadIdx.y;
  const int k = blockIdx.z * blockDim.z + threadIdx.z;

  if (i >= 1 && i < nx - 1 && j >= 1 && j < ny - 1 && k >= 1 && k < nz - 1) {
    Tnew[IDX(i, j, k)] = c0 * T[IDX(i, j, k)]
                       + c1 * (T[IDX(i - 1, j, k)] + T[IDX(i + 1, j, k)]
                             + T[IDX(i, j - 1, k)] + T[IDX(i, j + 1, k)]
                             + T[IDX(i, j, k - 1)] + T[IDX(i, j, k + 1)]);
  }
}

void step(const float *T, float *Tnew, int nx, int ny, int nz, float c0, float c1)
{
  dim3 threads(32, 4, 2);
  dim3 blocks((nx + 31) / 32, (ny + 3) / 4, (nz + 1) / 2);
  diffuse3d<<<blocks, threads>>>(T, Tnew, nx, ny, nz, c0, c1);
}
