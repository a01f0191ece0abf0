constexpr int BM = 32, BN = 32, BK = 8; // for a block
constexpr int TM = 4, TN = 4;           // for a thread
constexpr int THREADS = BM / TM * (BN / TN);

__global__ void sgemm(const float *A, const float *B,
                      float *C, int M, int N, int K) {
  __shared__ float As[BM][BK], Bs[BK][BN];
  int t = threadIdx.x;
  int top = blockIdx.y * BM, left = blockIdx.x * BN;
  int r0 = t / (BN / TN) * TM, c0 = t % (BN / TN) * TN;
  float acc[TM][TN] = {};

  for (int k0 = 0; k0 < K; k0 += BK) {
    for (int e = t; e < BM * BK; e += THREADS) {
      int r = e / BK, k = e % BK;
      As[r][k] = A[(top + r) * K + k0 + k];
    }
    for (int e = t; e < BK * BN; e += THREADS) {
      int k = e / BN, c = e % BN;
      Bs[k][c] = B[(k0 + k) * N + left + c];
    }
    __syncthreads();
    for (int k = 0; k < BK; ++k)
      for (int i = 0; i < TM; ++i)
        for (int j = 0; j < TN; ++j)
          acc[i][j] += As[r0 + i][k] * Bs[k][c0 + j];
    __syncthreads();
  }
  for (int i = 0; i < TM; ++i)
    for (int j = 0; j < TN; ++j)
      C[(top + r0 + i) * N + left + c0 + j] = acc[i][j];
}
