// Sparse matrix times vector in ELLPACK form: rows are padded to one length and stored by column.
__global__ void ell_spmv(int rows, int max_per_row, const int *indices, const double *data,
                         const double *x, double *y)
{
    const int r = blockDim.x * blockIdx.x + threadIdx.x;
    if (r >= rows)
        return;

    double acc = 0.0;
    for (int slot = 0; slot < max_per_row; ++slot) {
        const int c = indices[slot * rows + r];
        if (c >= 0) // Padding is marked with -1.
            acc += data[slot * rows + r] * x[c];
    }
    y[r] = acc;
}

void ell_multiply(int rows, int max_per_row, const int *indices, const double *data, const double *x, double *y)
{
    ell_spmv<<<(rows + 255) / 256, 256>>>(rows, max_per_row, indices, data, x, y);
}
