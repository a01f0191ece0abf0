// GEMMs that are right only for some sizes. Their blocks have 8x8 threads.

#define MULTIPLY(a, b)                                                                                                 \
  for (int s = 0; s < 8; ++s)                                                                                          \
    for (int i = 0; i < 2; ++i)                                                                                        \
      for (int j = 0; j < 2; ++j) acc[i][j] += (a)[2 * y + i][s] * (b)[s][2 * x + j]
#define FETCH(a, b, tile)                                                                                              \
  for (int e = y * 8 + x; e < 128; e += 64)                                                                            \
  (a)[e / 8][e % 8] = A[(top + e / 8) * K + (tile) * 8 + e % 8],                                                       \
                 (b)[e / 16][e % 16] = B[((tile) * 8 + e / 16) * N + left + e % 16]
#define BEGIN                                                                                                          \
  __shared__ float as[2][16][8], bs[2][8][16];                                                                         \
  int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 16, left = blockIdx.x * 16;                                 \
  float acc[2][2] = {}
#define STORE                                                                                                          \
  for (int i = 0; i < 2; ++i)                                                                                          \
    for (int j = 0; j < 2; ++j) C[(top + 2 * y + i) * N + left + 2 * x + j] = acc[i][j]
#define PARAMETERS const float *A, const float *B, float *C, int M, int N, int K

// A thread that returns stages nothing for the others.
__global__ void returnsEarly(PARAMETERS) {
  BEGIN;
  if (top + 2 * y >= M || left + 2 * x >= N) return;
  for (int t = 0; t < K / 8; ++t) {
    FETCH(as[0], bs[0], t);
    __syncthreads();
    MULTIPLY(as[0], bs[0]);
    __syncthreads();
  }
  STORE;
}

// The last tile is in the second buffer only if their number is even.
__global__ void endsInSecondBuffer(PARAMETERS) {
  BEGIN;
  FETCH(as[0], bs[0], 0);
  __syncthreads();
  for (int t = 1; t < (K + 7) / 8; ++t) {
    FETCH(as[t & 1], bs[t & 1], t);
    MULTIPLY(as[(t - 1) & 1], bs[(t - 1) & 1]);
    __syncthreads();
  }
  MULTIPLY(as[1], bs[1]);
  STORE;
}

__global__ void peelsLastTile(PARAMETERS) {
  BEGIN;
  int tiles = K / 8;
  FETCH(as[0], bs[0], 0);
  __syncthreads();
  for (int t = 1; t < tiles; ++t) {
    FETCH(as[t % 2], bs[t % 2], t);
    MULTIPLY(as[(t - 1) % 2], bs[(t - 1) % 2]);
    __syncthreads();
  }
  MULTIPLY(as[(tiles - 1) % 2], bs[(tiles - 1) % 2]);
  STORE;
}

__global__ void wrapsPrefetch(PARAMETERS) {
  BEGIN;
  int tiles = K / 8;
  FETCH(as[0], bs[0], 0);
  __syncthreads();
  for (int t = 0; t < tiles; ++t) {
    FETCH(as[(t + 1) & 1], bs[(t + 1) & 1], (t + 1) % tiles);
    MULTIPLY(as[t & 1], bs[t & 1]);
    __syncthreads();
  }
  STORE;
}

__global__ void guardsNeitherBound(PARAMETERS) {
  BEGIN;
  if (top >= M && left >= N) return;
  for (int t = 0; t < K / 8; ++t) {
    FETCH(as[0], bs[0], t);
    __syncthreads();
    MULTIPLY(as[0], bs[0]);
    __syncthreads();
  }
  STORE;
}
