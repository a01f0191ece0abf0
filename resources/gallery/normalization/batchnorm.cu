// Batch normalisation in training, NCHW: a block takes one channel's statistics over the whole batch.
#define THREADS 512

__global__ void batchNormTrain(const float *x, float *y, const float *scale, const float *shift, float *savedMean,
                               float *savedInvStd, int N, int C, int HW, float eps)
{
    __shared__ float sSum[THREADS];
    __shared__ float sSq[THREADS];
    const int c = blockIdx.x;
    const int tid = threadIdx.x;

    float sum = 0.0f, sq = 0.0f;
    for (int n = 0; n < N; n++) {
        for (int i = tid; i < HW; i += THREADS) {
            float v = x[(n * C + c) * HW + i];
            sum += v;
            sq += v * v;
        }
    }
    sSum[tid] = sum;
    sSq[tid] = sq;
    __syncthreads();
    for (int s = THREADS / 2; s > 0; s >>= 1) {
        if (tid < s) {
            sSum[tid] += sSum[tid + s];
            sSq[tid] += sSq[tid + s];
        }
        __syncthreads();
    }

    const float mean = sSum[0] / (N * HW);
    const float invStd = 1.0f / sqrtf(sSq[0] / (N * HW) - mean * mean + eps);
    if (tid == 0) {
        savedMean[c] = mean;
        savedInvStd[c] = invStd;
    }
    for (int n = 0; n < N; n++) {
        for (int i = tid; i < HW; i += THREADS) {
            int at = (n * C + c) * HW + i;
            y[at] = scale[c] * (x[at] - mean) * invStd + shift[c];
        }
    }
}

void batchNormForward(const float *x, float *y, const float *scale, const float *shift, float *savedMean,
                      float *savedInvStd, int N, int C, int HW)
{
    batchNormTrain<<<C, THREADS>>>(x, y, scale, shift, savedMean, savedInvStd, N, C, HW, 1e-5f);
}
