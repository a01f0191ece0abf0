// Average pooling: the mean of each 2 x 2 window, one plane for each blockIdx.z.
#define POOL 2

__global__ void avgPool(const float *src, float *dst, int inH, int inW)
{
    const int outH = inH / POOL, outW = inW / POOL;
    const int ox = blockIdx.x * blockDim.x + threadIdx.x;
    const int oy = blockIdx.y * blockDim.y + threadIdx.y;
    if (ox < outW && oy < outH) {
        src += blockIdx.z * inH * inW;
        float sum = 0.0f;
        for (int dy = 0; dy < POOL; dy++)
            for (int dx = 0; dx < POOL; dx++)
                sum += src[(oy * POOL + dy) * inW + ox * POOL + dx];
        dst[(blockIdx.z * outH + oy) * outW + ox] = sum / (POOL * POOL);
    }
}

void downsample(const float *src, float *dst, int planes, int inH, int inW)
{
    dim3 grid((inW / POOL + 31) / 32, (inH / POOL + 7) / 8, planes);
    avgPool<<<grid, dim3(32, 8)>>>(src, dst, inH, inW);
}
