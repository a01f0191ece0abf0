// Register-blocked SGEMM: C = alpha * A * B + beta * C, with 4 x 4 results in each thread's registers.
constexpr int BM = 64, BN = 64, BK = 8;
constexpr int TM = 4, TN = 4;
constexpr int THREADS = (BM / TM) * (BN / TN);

__global__ void __launch_bounds__(THREADS)
sgemm_blocked(int M, int N, int K, float alpha, const float *A, const float *B, float beta, float *C) {
  __shared__ float a_tile[BM * BK];
  __shared__ float b_tile[BK * BN];

  const int row0 = blockIdx.y * BM, col0 = blockIdx.x * BN;
  const int my_row = threadIdx.x / (BN / TN) * TM;
  const int my_col = threadIdx.x % (BN / TN) * TN;

  float acc[TM][TN] = {};
  float a_reg[TM], b_reg[TN];

  for (int k0 = 0; k0 < K; k0 += BK) {
    for (int e = threadIdx.x; e < BM * BK; e += THREADS) {
      const int r = row0 + e / BK, k = k0 + e % BK;
      a_tile[e] = r < M && k < K ? A[r * K + k] : 0.f;
    }
    for (int e = threadIdx.x; e < BK * BN; e += THREADS) {
      const int k = k0 + e / BN, c = col0 + e % BN;
      b_tile[e] = k < K && c < N ? B[k * N + c] : 0.f;
    }
    __syncthreads();

#pragma unroll
    for (int k = 0; k < BK; ++k) {
      for (int i = 0; i < TM; ++i) a_reg[i] = a_tile[(my_row + i) * BK + k];
      for (int j = 0; j < TN; ++j) b_reg[j] = b_tile[k * BN + my_col + j];
      for (int i = 0; i < TM; ++i)
        for (int j = 0; j < TN; ++j) acc[i][j] += a_reg[i] * b_reg[j];
    }
    __syncthreads();
  }

  for (int i = 0; i < TM; ++i)
    for (int j = 0; j < TN; ++j) {
      const int r = row0 + my_row + i, c = col0 + my_col + j;
      if (r < M && c < N) C[r * N + c] = alpha * acc[i][j] + beta * C[r * N + c];
    }
}

void sgemm(int M, int N, int K, float alpha, const float *A, const float *B, float beta, float *C) {
  sgemm_blocked<<<dim3((N + BN - 1) / BN, (M + BM - 1) / BM), THREADS>>>(M, N, K, alpha, A, B, beta, C);
}
