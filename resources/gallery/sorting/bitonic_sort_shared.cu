// Bitonic sort in shared memory: a block sorts its 256 keys, padding the last block with the largest key.
#include <climits>

constexpr unsigned CHUNK = 256;

__device__ inline void compareExchange(int &a, int &b, bool up) {
    if ((a > b) == up) {
        int t = a;
        a = b;
        b = t;
    }
}

__global__ void sortChunks(const int *keysIn, int *keysOut, unsigned count) {
    __shared__ int keys[CHUNK];
    const unsigned first = blockIdx.x * CHUNK;
    for (unsigned i = threadIdx.x; i < CHUNK; i += CHUNK / 2) keys[i] = first + i < count ? keysIn[first + i] : INT_MAX;

    for (unsigned size = 2; size <= CHUNK; size <<= 1) {
        for (unsigned stride = size / 2; stride > 0; stride >>= 1) {
            __syncthreads();
            const unsigned low = 2 * threadIdx.x - (threadIdx.x & (stride - 1));
            compareExchange(keys[low], keys[low + stride], (low & size) == 0);
        }
    }
    __syncthreads();

    for (unsigned i = threadIdx.x; i < CHUNK; i += CHUNK / 2)
        if (first + i < count) keysOut[first + i] = keys[i];
}

void sortEachChunk(const int *keysIn, int *keysOut, unsigned count) {
    sortChunks<<<(count + CHUNK - 1) / CHUNK, CHUNK / 2>>>(keysIn, keysOut, count);
}
