// Radix-2 FFT: a block transforms 256 complex points in shared memory, after a bit-reversed load.
#define LOG_N 8
#define FFT_N (1 << LOG_N)
#define PI 3.14159265358979f

__global__ void fft256(const float2 *in, float2 *out, int batch) {
    __shared__ float2 s[FFT_N];
    const int t = threadIdx.x;
    if (blockIdx.x >= batch) return;
    in += blockIdx.x * FFT_N;
    out += blockIdx.x * FFT_N;

    for (int i = t; i < FFT_N; i += FFT_N / 2) s[__brev(i) >> (32 - LOG_N)] = in[i];
    __syncthreads();

    for (int span = 1; span < FFT_N; span <<= 1) {
        int k = t & (span - 1);
        int top = ((t - k) << 1) + k;
        float wr, wi;
        sincosf(-PI * k / span, &wi, &wr);

        float2 a = s[top], b = s[top + span];
        float2 wb = make_float2(wr * b.x - wi * b.y, wr * b.y + wi * b.x);
        s[top] = make_float2(a.x + wb.x, a.y + wb.y);
        s[top + span] = make_float2(a.x - wb.x, a.y - wb.y);
        __syncthreads();
    }
    out[t] = s[t];
    out[t + FFT_N / 2] = s[t + FFT_N / 2];
}

void batched_fft(const float2 *in, float2 *out, int batch) {
    fft256<<<batch, FFT_N / 2>>>(in, out, batch);
}
