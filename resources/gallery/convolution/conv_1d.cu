// One-dimensional convolution: a filter of nine taps in constant memory, with zeros past the ends.
#define MASK_WIDTH 9
__constant__ float mask[MASK_WIDTH];

__global__ void convolve1d(const float *signal, float *filtered, int length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= length) return;

    float value = 0.0f;
    int start = i - MASK_WIDTH / 2;
    for (int j = 0; j < MASK_WIDTH; j++) {
        if (start + j >= 0 && start + j < length) value += signal[start + j] * mask[j];
    }
    filtered[i] = value;
}

void filter_signal(const float *signal, float *filtered, int length) {
    convolve1d<<<(length + 255) / 256, 256>>>(signal, filtered, length);
}
