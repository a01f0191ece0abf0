// One radix-8 pass of a Stockham FFT: a thread twiddles eight points and transforms them in registers.
struct Complex {
    float re, im;
};

__device__ Complex mul(Complex a, Complex b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

__device__ void butterfly(Complex &a, Complex &b) {
    Complex old = a;
    a = {old.re + b.re, old.im + b.im};
    b = {old.re - b.re, old.im - b.im};
}

__device__ Complex timesMinusI(Complex a) { return {a.im, -a.re}; }

__global__ void fftRadix8(const Complex *src, Complex *dst, int N, int Ns) {
    const int j = blockIdx.x * blockDim.x + threadIdx.x;
    if (j >= N / 8) return;

    Complex v[8];
    const float angle = -6.28318530718f * (j % Ns) / (Ns * 8);
#pragma unroll
    for (int r = 0; r < 8; r++) v[r] = mul(src[j + r * (N / 8)], {cosf(r * angle), sinf(r * angle)});

    const float h = 0.70710678f;
    for (int r = 0; r < 4; r++) butterfly(v[r], v[r + 4]);
    v[5] = mul(v[5], {h, -h});
    v[6] = timesMinusI(v[6]);
    v[7] = mul(v[7], {-h, -h});
    for (int r = 0; r < 8; r += 4) {
        butterfly(v[r], v[r + 2]);
        butterfly(v[r + 1], v[r + 3]);
        v[r + 3] = timesMinusI(v[r + 3]);
        butterfly(v[r], v[r + 1]);
        butterfly(v[r + 2], v[r + 3]);
    }

    // The results stand in bit-reversed order.
    Complex *out = dst + j / Ns * Ns * 8 + j % Ns;
    out[0] = v[0];
    out[Ns] = v[4];
    out[2 * Ns] = v[2];
    out[3 * Ns] = v[6];
    out[4 * Ns] = v[1];
    out[5 * Ns] = v[5];
    out[6 * Ns] = v[3];
    out[7 * Ns] = v[7];
}

void radix8Pass(const Complex *src, Complex *dst, int N, int Ns) {
    fftRadix8<<<(N / 8 + 63) / 64, 64>>>(src, dst, N, Ns);
}
