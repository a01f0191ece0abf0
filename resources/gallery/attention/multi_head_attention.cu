// Multi-head self-attention: a block for each query and head keeps all its scores in shared memory.
// Q, K, V and the output are [batch, seq, heads, dim].
#include <cfloat>

#define NT 128

__global__ void mha_forward(const float *Q, const float *K, const float *V, float *out, int batch, int seq, int heads,
                            int dim) {
    extern __shared__ float scores[];
    __shared__ float red[NT];
    const int i = blockIdx.x, h = blockIdx.y, b = blockIdx.z, tid = threadIdx.x;
    if (b >= batch) return;
    const int stride = heads * dim;
    const int origin = b * seq * stride + h * dim;
    const float scale = rsqrtf((float)dim);

    float best = -FLT_MAX;
    for (int j = tid; j < seq; j += NT) {
        float s = 0.0f;
        for (int d = 0; d < dim; d++) s += Q[origin + i * stride + d] * K[origin + j * stride + d];
        scores[j] = s * scale;
        best = fmaxf(best, s * scale);
    }
    red[tid] = best;
    __syncthreads();
    for (int w = NT / 2; w > 0; w >>= 1) {
        if (tid < w) red[tid] = fmaxf(red[tid], red[tid + w]);
        __syncthreads();
    }
    best = red[0];
    __syncthreads();

    float total = 0.0f;
    for (int j = tid; j < seq; j += NT) {
        scores[j] = expf(scores[j] - best);
        total += scores[j];
    }
    red[tid] = total;
    __syncthreads();
    for (int w = NT / 2; w > 0; w >>= 1) {
        if (tid < w) red[tid] += red[tid + w];
        __syncthreads();
    }

    for (int d = tid; d < dim; d += NT) {
        float o = 0.0f;
        for (int j = 0; j < seq; j++) o += scores[j] * V[origin + j * stride + d];
        out[origin + i * stride + d] = o / red[0];
    }
}

void mha(const float *Q, const float *K, const float *V, float *out, int batch, int seq, int heads, int dim) {
    mha_forward<<<dim3(seq, heads, batch), NT, seq * sizeof(float)>>>(Q, K, V, out, batch, seq, heads, dim);
}
