// Matrix multiply and ReLU in one kernel, with 32 x 32 tiles in shared memory.
const int TS = 32;

__global__ void matmul_relu(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float sa[TS][TS], sb[TS][TS];
    const int lx = threadIdx.x, ly = threadIdx.y;
    const int gx = TS * blockIdx.x + lx, gy = TS * blockIdx.y + ly;

    float dot = 0.f;
    for (int t = 0; t < k; t += TS) {
        sa[ly][lx] = (gy < m && t + lx < k) ? a[gy * k + (t + lx)] : 0.f;
        sb[ly][lx] = (gx < n && t + ly < k) ? b[(t + ly) * n + gx] : 0.f;
        __syncthreads();
#pragma unroll
        for (int e = 0; e < TS; e++)
            dot = fmaf(sa[ly][e], sb[e][lx], dot);
        __syncthreads();
    }
    if (gy < m && gx < n)
        c[gy * n + gx] = dot > 0.f ? dot : 0.f;
}

void dense_relu(const float *a, const float *b, float *c, int m, int n, int k)
{
    matmul_relu<<<dim3((n + TS - 1) / TS, (m + TS - 1) / TS), dim3(TS, TS)>>>(a, b, c, m, n, k);
}
