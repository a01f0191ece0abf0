// Histogram: each sample finds its bin in a range, and increments it with a global atomic.
__global__ void histogram(const float *samples, int n, unsigned int *bins, int num_bins, float lo, float hi) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float v = samples[i];
    if (v < lo || v >= hi) return;
    int bin = (int)((v - lo) / (hi - lo) * num_bins);
    atomicAdd(&bins[min(bin, num_bins - 1)], 1u);
}

void count_samples(const float *samples, int n, unsigned int *bins, int num_bins, float lo, float hi) {
    histogram<<<(n + 255) / 256, 256>>>(samples, n, bins, num_bins, lo, hi);
}
