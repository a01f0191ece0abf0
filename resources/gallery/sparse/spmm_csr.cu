// Sparse times dense matrix: a row of the CSR matrix for each threadIdx.y, a dense column for each threadIdx.x.
__global__ void spmm_rowwise(int m, int n, const int* __restrict__ indptr, const int* __restrict__ indices,
                             const float* __restrict__ weights, const float* __restrict__ dense,
                             float* __restrict__ out) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  const int feature = blockIdx.y * blockDim.x + threadIdx.x;
  if (row >= m || feature >= n) return;

  float acc = 0.f;
  const int stop = indptr[row + 1];
  for (int p = indptr[row]; p < stop; ++p) {
    acc = fmaf(weights[p], dense[indices[p] * n + feature], acc);
  }
  out[row * n + feature] = acc;
}

void spmm(int m, int n, const int* indptr, const int* indices, const float* weights, const float* dense, float* out) {
  const dim3 block(32, 8);
  spmm_rowwise<<<dim3((m + 7) / 8, (n + 31) / 32), block>>>(m, n, indptr, indices, weights, dense, out);
}
