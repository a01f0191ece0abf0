// Byte histogram: each block counts in shared memory, and then adds its bins to the global ones.
#define NUM_BINS 256

__global__ void histo_private(const unsigned char *data, unsigned int length, unsigned int *histo) {
    __shared__ unsigned int local[NUM_BINS];
    for (unsigned int b = threadIdx.x; b < NUM_BINS; b += blockDim.x) local[b] = 0u;
    __syncthreads();

    unsigned int i = blockIdx.x * blockDim.x + threadIdx.x;
    while (i < length) {
        atomicAdd(&local[data[i]], 1u);
        i += blockDim.x * gridDim.x;
    }
    __syncthreads();

    for (unsigned int b = threadIdx.x; b < NUM_BINS; b += blockDim.x) {
        unsigned int count = local[b];
        if (count > 0) atomicAdd(&histo[b], count);
    }
}

void byte_histogram(const unsigned char *data, unsigned int length, unsigned int *histo, int blocks) {
    histo_private<<<blocks, 256>>>(data, length, histo);
}
