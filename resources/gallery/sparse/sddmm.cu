// Sampled dense-dense matrix multiply: a warp for each non-zero takes the dot product of a row of U and a row of V.
__global__ void sddmm_coo(const int *row_of, const int *col_of, const float *mask, const float *U, const float *V,
                          float *out, int nnz, int rank) {
    int edge = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;
    int lane = threadIdx.x % 32;
    if (edge >= nnz) return;

    const float *u = U + (size_t)row_of[edge] * rank;
    const float *v = V + (size_t)col_of[edge] * rank;
    float dot = 0.0f;
    for (int k = lane; k < rank; k += 32) dot += u[k] * v[k];
    for (int m = 16; m >= 1; m >>= 1) dot += __shfl_xor_sync(0xffffffff, dot, m);
    if (lane == 0) out[edge] = dot * mask[edge];
}

void sddmm(const int *row_of, const int *col_of, const float *mask, const float *U, const float *V, float *out,
           int nnz, int rank) {
    sddmm_coo<<<(nnz + 3) / 4, 128>>>(row_of, col_of, mask, U, V, out, nnz, rank);
}
