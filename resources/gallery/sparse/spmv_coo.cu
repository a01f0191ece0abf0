// Sparse matrix times vector in coordinate form: one thread per non-zero, added to its row atomically.
__global__ void spmvCoo(const unsigned *rows, const unsigned *cols, const float *values, unsigned nnz,
                        const float *x, float *y) {
  unsigned e = blockIdx.x * blockDim.x + threadIdx.x;
  if (e < nnz) atomicAdd(&y[rows[e]], values[e] * x[cols[e]]);
}

void multiplyCoo(const unsigned *rows, const unsigned *cols, const float *values, unsigned nnz,
                 const float *x, float *y) {
  spmvCoo<<<(nnz + 255) / 256, 256>>>(rows, cols, values, nnz, x, y);
}
