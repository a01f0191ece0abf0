// Exclusive scan: the work-efficient up-sweep and down-sweep, over 512 elements per block.
const int ELEMENTS = 512;

__global__ void exclusiveScan(int *output, const int *input, int n)
{
    __shared__ int temp[ELEMENTS];
    const int tid = threadIdx.x;
    const int base = blockIdx.x * ELEMENTS;

    temp[2 * tid] = base + 2 * tid < n ? input[base + 2 * tid] : 0;
    temp[2 * tid + 1] = base + 2 * tid + 1 < n ? input[base + 2 * tid + 1] : 0;

    int offset = 1;
    for (int d = ELEMENTS >> 1; d > 0; d >>= 1) {
        __syncthreads();
        if (tid < d) {
            int right = offset * (2 * tid + 2) - 1;
            temp[right] += temp[right - offset];
        }
        offset <<= 1;
    }
    if (tid == 0) temp[ELEMENTS - 1] = 0;

    for (int d = 1; d < ELEMENTS; d <<= 1) {
        offset >>= 1;
        __syncthreads();
        if (tid < d) {
            int right = offset * (2 * tid + 2) - 1;
            int carried = temp[right - offset];
            temp[right - offset] = temp[right];
            temp[right] += carried;
        }
    }
    __syncthreads();

    if (base + 2 * tid < n) output[base + 2 * tid] = temp[2 * tid];
    if (base + 2 * tid + 1 < n) output[base + 2 * tid + 1] = temp[2 * tid + 1];
}

void scanBlocks(int *output, const int *input, int n)
{
    exclusiveScan<<<(n + ELEMENTS - 1) / ELEMENTS, ELEMENTS / 2>>>(output, input, n);
}
