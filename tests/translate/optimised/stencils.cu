// Stencils that march through planes, and a loop over staged structs.

__global__ void march(const float* in, float* out, int nx, int ny, int nz) {
  __shared__ float s[18][18];
  int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 16 + tx + 1, y = blockIdx.y * 16 + ty + 1;
  int at = y * nx + x, plane = nx * ny;
  float below = in[at], here = in[at + plane], above;
  for (int z = 1; z < nz - 1; ++z) {
    at += plane;
    above = in[at + plane];
    __syncthreads();
    s[ty + 1][tx + 1] = here;
    if (tx == 0) {
      s[ty + 1][0] = in[at - 1];
      s[ty + 1][17] = in[at + 16];
    }
    if (ty == 0) {
      s[0][tx + 1] = in[at - nx];
      s[17][tx + 1] = in[at + 16 * nx];
    }
    __syncthreads();
    out[at] = below + above + s[ty][tx + 1] + s[ty + 2][tx + 1] + s[ty + 1][tx] + s[ty + 1][tx + 2] - 6 * here;
    below = here;
    here = above;
  }
}

__global__ void marchGuarded(const float* in, float* out, int N) {
  __shared__ float s[16][16];
  int z0 = blockIdx.z * 14, y = blockIdx.y * 14 + threadIdx.y - 1, x = blockIdx.x * 14 + threadIdx.x - 1;
  float prev, curr, next;
  bool inside = y >= 0 && y < N && x >= 0 && x < N;
  if (z0 >= 1 && z0 - 1 < N && inside) prev = in[((z0 - 1) * N + y) * N + x];
  if (z0 < N && inside) {
    curr = in[(z0 * N + y) * N + x];
    s[threadIdx.y][threadIdx.x] = curr;
  }
  for (int z = z0; z < z0 + 14; ++z) {
    if (z + 1 < N && inside) next = in[((z + 1) * N + y) * N + x];
    __syncthreads();
    if (z >= 1 && z < N - 1 && y >= 1 && y < N - 1 && x >= 1 && x < N - 1 && threadIdx.y >= 1 && threadIdx.y < 15 &&
        threadIdx.x >= 1 && threadIdx.x < 15)
      out[(z * N + y) * N + x] =
          0.4f * curr + 0.1f * (s[threadIdx.y][threadIdx.x - 1] + s[threadIdx.y][threadIdx.x + 1] +
                                s[threadIdx.y - 1][threadIdx.x] + s[threadIdx.y + 1][threadIdx.x] + prev + next);
    __syncthreads();
    prev = curr;
    curr = next;
    s[threadIdx.y][threadIdx.x] = next;
  }
}

struct Body {
  float x, y, z, m;
};

__global__ void nbodyGuarded(const Body* p, float* fx, float* fy, float* fz, int n) {
  __shared__ Body tile[128];
  int i = blockIdx.x * 128 + threadIdx.x;
  Body me = i < n ? p[i] : Body{0, 0, 0, 0};
  float ax = 0, ay = 0, az = 0;
  for (int t = 0; t < (n + 127) / 128; ++t) {
    int k = t * 128 + threadIdx.x;
    tile[threadIdx.x] = k < n ? p[k] : Body{0, 0, 0, 0};
    __syncthreads();
    for (int j = 0; j < 128; ++j) {
      float dx = tile[j].x - me.x, dy = tile[j].y - me.y, dz = tile[j].z - me.z;
      float r = rsqrtf(dx * dx + dy * dy + dz * dz + 1e-3f), s = tile[j].m * r * r * r;
      ax += dx * s;
      ay += dy * s;
      az += dz * s;
    }
    __syncthreads();
  }
  if (i < n) {
    fx[i] = ax;
    fy[i] = ay;
    fz[i] = az;
  }
}
