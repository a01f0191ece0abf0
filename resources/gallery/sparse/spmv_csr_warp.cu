// Sparse matrix times vector in CSR form: a warp shares each row, and sums with shuffles.
constexpr unsigned FULL_MASK = 0xffffffffu;

__global__ void csr_vector_kernel(const int n, const int* __restrict__ Ap, const int* __restrict__ Aj,
                                  const float* __restrict__ Ax, const float* __restrict__ x, float* __restrict__ y)
{
    const int thread_id = blockDim.x * blockIdx.x + threadIdx.x;
    const int row = thread_id >> 5;
    const int lane = thread_id & 31;
    if (row >= n) return;

    const int row_start = Ap[row];
    const int row_end = Ap[row + 1];
    float sum = 0;
    for (int jj = row_start + lane; jj < row_end; jj += 32)
        sum += Ax[jj] * __ldg(x + Aj[jj]);

    for (int offset = 16; offset > 0; offset >>= 1)
        sum += __shfl_down_sync(FULL_MASK, sum, offset);
    if (lane == 0) y[row] = sum;
}

void csr_vector(int n, const int* Ap, const int* Aj, const float* Ax, const float* x, float* y)
{
    csr_vector_kernel<<<(n + 7) / 8, 256>>>(n, Ap, Aj, Ax, x, y);
}
