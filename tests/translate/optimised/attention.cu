// Attention with one thread for each query.

__global__ void stagedKeys(const float* Q, const float* K, const float* V, float* O, int n, float scale) {
  __shared__ float ks[32][32], vs[32][32];
  int row = blockIdx.x * 32 + threadIdx.x;
  float q[32], o[32], m = -INFINITY, l = 0;
  for (int d = 0; d < 32; ++d) {
    q[d] = row < n ? Q[row * 32 + d] : 0;
    o[d] = 0;
  }
  for (int t = 0; t < n; t += 32) {
    for (int e = threadIdx.x; e < 1024; e += 32) {
      bool in = t + e / 32 < n;
      ks[e / 32][e % 32] = in ? K[t * 32 + e] : 0;
      vs[e / 32][e % 32] = in ? V[t * 32 + e] : 0;
    }
    __syncthreads();
    for (int j = 0; j < 32 && t + j < n; ++j) {
      float s = 0;
      for (int d = 0; d < 32; ++d) s += q[d] * ks[j][d];
      s *= scale;
      float next = fmaxf(m, s), c = __expf(m - next), p = __expf(s - next);
      l = l * c + p;
      for (int d = 0; d < 32; ++d) o[d] = o[d] * c + p * vs[j][d];
      m = next;
    }
    __syncthreads();
  }
  if (row < n)
    for (int d = 0; d < 32; ++d) O[row * 32 + d] = o[d] / l;
}

__global__ void causalTiles(const float* Q, const float* K, const float* V, float* O, int n, float scale) {
  __shared__ float ks[16][32], vs[16][32];
  int row = blockIdx.x * 32 + threadIdx.x;
  float q[32], o[32], s[16], m = -INFINITY, l = 0;
  for (int d = 0; d < 32; ++d) {
    q[d] = Q[row * 32 + d];
    o[d] = 0;
  }
  for (int t = 0; t < n; t += 16) {
    for (int e = threadIdx.x; e < 512; e += 32) {
      ks[e / 32][e % 32] = K[t * 32 + e];
      vs[e / 32][e % 32] = V[t * 32 + e];
    }
    __syncthreads();
    float next = m;
    for (int j = 0; j < 16; ++j) {
      float a = 0;
      for (int d = 0; d < 32; ++d) a += q[d] * ks[j][d];
      s[j] = t + j <= row ? a * scale : -INFINITY;
      next = fmaxf(next, s[j]);
    }
    float c = __expf(m - next);
    l *= c;
    for (int d = 0; d < 32; ++d) o[d] *= c;
    for (int j = 0; j < 16; ++j) {
      float p = __expf(s[j] - next);
      l += p;
      for (int d = 0; d < 32; ++d) o[d] += p * vs[j][d];
    }
    m = next;
    __syncthreads();
  }
  for (int d = 0; d < 32; ++d) O[row * 32 + d] = o[d] / l;
}

// The head size lays out shared memory, and the running values live in global memory.
__global__ void anyHeadSize(const float* Q, const float* K, const float* V, float* O, float* top, float* total,
                            int tiles, int d) {
  extern __shared__ float staged[];
  float *keys = staged, *values = staged + 16 * d;
  int t = threadIdx.x, row = blockIdx.x * 16 + t;
  for (int tile = 0; tile < tiles; ++tile) {
    for (int e = 0; e < d; ++e) {
      keys[t * d + e] = K[(tile * 16 + t) * d + e];
      values[t * d + e] = V[(tile * 16 + t) * d + e];
    }
    __syncthreads();
    float scores[16], next = top[row], sum = 0;
    for (int j = 0; j < 16; ++j) {
      scores[j] = 0;
      for (int e = 0; e < d; ++e) scores[j] += Q[row * d + e] * keys[j * d + e];
      next = fmaxf(next, scores[j]);
    }
    float shrink = expf(top[row] - next);
    for (int j = 0; j < 16; ++j) sum += scores[j] = expf(scores[j] - next);
    for (int e = 0; e < d; ++e) {
      float added = 0;
      for (int j = 0; j < 16; ++j) added += scores[j] * values[j * d + e];
      O[row * d + e] = O[row * d + e] * shrink + added;
    }
    total[row] = total[row] * shrink + sum;
    top[row] = next;
    __syncthreads();
  }
}
