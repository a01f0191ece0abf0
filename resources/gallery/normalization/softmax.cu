// Softmax of each row: its maximum, the sum of the exponentials, and then the quotients.
#include <cmath>

__global__ void softmax_rows(float* probs, const float* logits, int rows, int cols) {
    extern __shared__ float shared[];
    int row = blockIdx.x;
    int tid = threadIdx.x;
    if (row >= rows) return;
    const float* x = logits + row * cols;

    float maxval = -INFINITY;
    for (int i = tid; i < cols; i += blockDim.x) maxval = fmaxf(maxval, x[i]);
    shared[tid] = maxval;
    for (int stride = blockDim.x / 2; stride >= 1; stride /= 2) {
        __syncthreads();
        if (tid < stride) shared[tid] = fmaxf(shared[tid], shared[tid + stride]);
    }
    __syncthreads();
    maxval = shared[0];
    __syncthreads();

    float sum = 0.0f;
    for (int i = tid; i < cols; i += blockDim.x) sum += expf(x[i] - maxval);
    shared[tid] = sum;
    for (int stride = blockDim.x / 2; stride >= 1; stride /= 2) {
        __syncthreads();
        if (tid < stride) shared[tid] += shared[tid + stride];
    }
    __syncthreads();
    sum = shared[0];

    for (int i = tid; i < cols; i += blockDim.x) probs[row * cols + i] = expf(x[i] - maxval) / sum;
}

void softmax(float* probs, const float* logits, int rows, int cols) {
    const int block_size = 256;
    softmax_rows<<<rows, block_size, block_size * sizeof(float)>>>(probs, logits, rows, cols);
}
