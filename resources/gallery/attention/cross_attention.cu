// Cross-attention: each image token attends to a short text of another length. A thread makes two passes over the
// keys, one for the largest score and one for the weighted values.
#define DH 32

__device__ float score(const float (&q)[DH], const float *k) {
    float s = 0.0f;
#pragma unroll
    for (int c = 0; c < DH; ++c) s += q[c] * k[c];
    return s;
}

__global__ void crossAttention(const float *queries, const float *keys, const float *values, float *result,
                               int numHeads, int targetLen, int sourceLen, float scale) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    int head = blockIdx.y;
    if (t >= targetLen || head >= numHeads) return;
    keys += head * sourceLen * DH;
    values += head * sourceLen * DH;

    float q[DH], mixed[DH];
    for (int c = 0; c < DH; ++c) {
        q[c] = queries[(head * targetLen + t) * DH + c] * scale;
        mixed[c] = 0.0f;
    }

    float top = -1e30f;
    for (int s = 0; s < sourceLen; ++s) top = fmaxf(top, score(q, keys + s * DH));

    float norm = 0.0f;
    for (int s = 0; s < sourceLen; ++s) {
        float p = expf(score(q, keys + s * DH) - top);
        norm += p;
        for (int c = 0; c < DH; ++c) mixed[c] += p * values[s * DH + c];
    }
    for (int c = 0; c < DH; ++c) result[(head * targetLen + t) * DH + c] = mixed[c] / norm;
}

void attendToText(const float *queries, const float *keys, const float *values, float *result, int numHeads,
                  int targetLen, int sourceLen) {
    dim3 grid((targetLen + 63) / 64, numHeads);
    crossAttention<<<grid, 64>>>(queries, keys, values, result, numHeads, targetLen, sourceLen, 0.17677669f);
}
