// Residual add and layer normalisation: a warp adds two rows, keeps the sum, and normalises it.
#define WARP 32

__device__ inline float allReduce(float x) {
    for (int i = WARP / 2; i > 0; i >>= 1) x += __shfl_xor_sync(0xFFFFFFFF, x, i);
    return x;
}

__global__ void addLayerNorm(float* normed, float* stream, const float* branch, const float* skip, const float* w,
                             const float* b, int T, int D) {
    int t = blockIdx.x * blockDim.y + threadIdx.y;
    if (t >= T) return;
    normed += t * D;
    stream += t * D;
    branch += t * D;
    skip += t * D;

    float s1 = 0.0f, s2 = 0.0f;
    for (int d = threadIdx.x; d < D; d += WARP) {
        float v = branch[d] + skip[d];
        stream[d] = v;
        s1 += v;
        s2 += v * v;
    }
    float mean = allReduce(s1) / D;
    float rstd = rsqrtf(allReduce(s2) / D - mean * mean + 1e-5f);

    for (int d = threadIdx.x; d < D; d += WARP) normed[d] = (stream[d] - mean) * rstd * w[d] + b[d];
}

void residualLayerNorm(float* normed, float* stream, const float* branch, const float* skip, const float* w,
                       const float* b, int T, int D) {
    addLayerNorm<<<(T + 3) / 4, dim3(WARP, 4)>>>(normed, stream, branch, skip, w, b, T, D);
}
