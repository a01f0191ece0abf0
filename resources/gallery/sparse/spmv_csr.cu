// Sparse matrix times vector in CSR form: one thread per row.
__global__ void spmv_csr(int num_rows, const int *row_ptr, const int *col_idx, const float *vals,
                         const float *x, float *y) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < num_rows) {
        float dot = 0.0f;
        for (int j = row_ptr[row]; j < row_ptr[row + 1]; j++)
            dot += vals[j] * x[col_idx[j]];
        y[row] = dot;
    }
}

void spmv(int num_rows, const int *row_ptr, const int *col_idx, const float *vals, const float *x, float *y) {
    spmv_csr<<<(num_rows + 127) / 128, 128>>>(num_rows, row_ptr, col_idx, vals, x, y);
}
