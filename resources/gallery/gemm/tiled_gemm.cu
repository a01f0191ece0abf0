// Tiled matrix multiply: 16 x 16 tiles of both operands are staged in shared memory.
#define TILE_WIDTH 16

__global__ void matrixMulTiled(const float* A, const float* B, float* C, int M, int N, int K) {
    __shared__ float As[TILE_WIDTH][TILE_WIDTH];
    __shared__ float Bs[TILE_WIDTH][TILE_WIDTH];

    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE_WIDTH + ty;
    int col = blockIdx.x * TILE_WIDTH + tx;

    float sum = 0;
    for (int ph = 0; ph < (K + TILE_WIDTH - 1) / TILE_WIDTH; ++ph) {
        if (row < M && ph * TILE_WIDTH + tx < K)
            As[ty][tx] = A[row * K + ph * TILE_WIDTH + tx];
        else
            As[ty][tx] = 0.0f;
        if (ph * TILE_WIDTH + ty < K && col < N)
            Bs[ty][tx] = B[(ph * TILE_WIDTH + ty) * N + col];
        else
            Bs[ty][tx] = 0.0f;
        __syncthreads();

        for (int k = 0; k < TILE_WIDTH; ++k) sum += As[ty][k] * Bs[k][tx];
        __syncthreads();
    }
    if (row < M && col < N) C[row * N + col] = sum;
}

void matrixMul(const float* A, const float* B, float* C, int M, int N, int K) {
    dim3 dimBlock(TILE_WIDTH, TILE_WIDTH);
    dim3 dimGrid((N + TILE_WIDTH - 1) / TILE_WIDTH, (M + TILE_WIDTH - 1) / TILE_WIDTH);
    matrixMulTiled<<<dimGrid, dimBlock>>>(A, B, C, M, N, K);
}
