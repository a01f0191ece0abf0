// Radix sort of a block's keys, a bit at a time: ballots rank the ones, and each key moves to its side of the split.
#define BLOCK 256
#define WARPS (BLOCK / 32)

__global__ void radix_sort_block(unsigned int *keys, int n, int bits) {
    __shared__ unsigned int sorted[BLOCK];
    __shared__ int ones_in_warp[WARPS];
    int tid = threadIdx.x, lane = tid % 32, warp = tid / 32;
    int gid = blockIdx.x * BLOCK + tid;
    unsigned int key = gid < n ? keys[gid] : 0xffffffffu;

    for (int shift = 0; shift < bits; ++shift) {
        int bit = (key >> shift) & 1;
        unsigned int votes = __ballot_sync(0xffffffff, bit);
        if (lane == 0) ones_in_warp[warp] = __popc(votes);
        __syncthreads();

        int ones_before = __popc(votes & ((1u << lane) - 1));
        int ones = 0;
        for (int w = 0; w < WARPS; ++w) {
            if (w < warp) ones_before += ones_in_warp[w];
            ones += ones_in_warp[w];
        }
        sorted[bit ? BLOCK - ones + ones_before : tid - ones_before] = key;
        __syncthreads();
        key = sorted[tid];
    }
    if (gid < n) keys[gid] = key;
}

void sort_blocks(unsigned int *keys, int n, int bits) {
    radix_sort_block<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(keys, n, bits);
}
