// Joint histogram of two images, as mutual information needs: a pair of pixels picks a row and a column.
__global__ void jointHistogram(const unsigned char *imageA, const unsigned char *imageB, int *joint,
                               int width, int height, int levels)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
    {
        int a = imageA[y * width + x] * levels >> 8;
        int b = imageB[y * width + x] * levels >> 8;
        atomicAdd(&joint[a * levels + b], 1);
    }
}

void computeJointHistogram(const unsigned char *imageA, const unsigned char *imageB, int *joint,
                           int width, int height, int levels)
{
    dim3 block(32, 8);
    dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
    jointHistogram<<<grid, block>>>(imageA, imageB, joint, width, height, levels);
}
