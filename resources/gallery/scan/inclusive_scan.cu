// Inclusive scan: prefix sums of each block's 256 elements, by doubling offsets in shared memory.
#define SECTION 256

__global__ void prefix_sum(const float *X, float *Y, unsigned int N) {
    __shared__ float XY[SECTION];
    unsigned int i = blockIdx.x * blockDim.x + threadIdx.x;
    XY[threadIdx.x] = (i < N) ? X[i] : 0.0f;

    for (unsigned int stride = 1; stride < blockDim.x; stride *= 2) {
        __syncthreads();
        float left = 0.0f;
        if (threadIdx.x >= stride) left = XY[threadIdx.x - stride];
        __syncthreads();
        XY[threadIdx.x] += left;
    }
    if (i < N) Y[i] = XY[threadIdx.x];
}

void scan_sections(const float *X, float *Y, unsigned int N) {
    prefix_sum<<<(N + SECTION - 1) / SECTION, SECTION>>>(X, Y, N);
}
