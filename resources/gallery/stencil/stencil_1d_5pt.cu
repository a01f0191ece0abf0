// Second derivative to fourth order: five points, from a shared tile with a halo on each side.
#define RADIUS 2
#define BLOCK_SIZE 256

__global__ void second_derivative(const float *f, float *d2f, int n, float inv_h2) {
    __shared__ float s[BLOCK_SIZE + 2 * RADIUS];
    int g = blockIdx.x * BLOCK_SIZE + threadIdx.x;
    int l = threadIdx.x + RADIUS;

    s[l] = g < n ? f[g] : 0.0f;
    if (threadIdx.x < RADIUS) {
        s[l - RADIUS] = g >= RADIUS ? f[g - RADIUS] : 0.0f;
        s[l + BLOCK_SIZE] = g + BLOCK_SIZE < n ? f[g + BLOCK_SIZE] : 0.0f;
    }
    __syncthreads();

    if (g < n)
        d2f[g] = (-s[l - 2] + 16.0f * s[l - 1] - 30.0f * s[l] + 16.0f * s[l + 1] - s[l + 2]) * (inv_h2 / 12.0f);
}

void differentiate(const float *f, float *d2f, int n, float h) {
    second_derivative<<<(n + BLOCK_SIZE - 1) / BLOCK_SIZE, BLOCK_SIZE>>>(f, d2f, n, 1.0f / (h * h));
}
