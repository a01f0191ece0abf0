// Instance normalisation: each plane of each sample is normalised by itself, with its channel's scale and shift.
template <unsigned BLOCK>
__device__ float reduce_block(float value, float* buffer) {
    buffer[threadIdx.x] = value;
    __syncthreads();
    for (unsigned half = BLOCK / 2; half >= 1; half /= 2) {
        if (threadIdx.x < half) buffer[threadIdx.x] = buffer[threadIdx.x] + buffer[threadIdx.x + half];
        __syncthreads();
    }
    const float result = buffer[0];
    __syncthreads();
    return result;
}

__global__ void instance_norm(const float* input, const float* gamma, const float* beta, float* output, int samples,
                              int channels, int pixels, float epsilon) {
    __shared__ float buffer[128];
    const int channel = blockIdx.x, sample = blockIdx.y;
    if (sample >= samples) return;
    const long offset = ((long)sample * channels + channel) * pixels;

    float acc = 0;
    for (int p = threadIdx.x; p < pixels; p += 128) acc += input[offset + p];
    const float mu = reduce_block<128>(acc, buffer) / pixels;

    acc = 0;
    for (int p = threadIdx.x; p < pixels; p += 128) acc += (input[offset + p] - mu) * (input[offset + p] - mu);
    const float sigma = sqrtf(reduce_block<128>(acc, buffer) / pixels + epsilon);

    const float a = gamma[channel] / sigma;
    const float b = beta[channel];
    for (int p = threadIdx.x; p < pixels; p += 128) output[offset + p] = a * (input[offset + p] - mu) + b;
}

void instance_norm_forward(const float* input, const float* gamma, const float* beta, float* output, int samples,
                           int channels, int pixels) {
    instance_norm<<<dim3(channels, samples), 128>>>(input, gamma, beta, output, samples, channels, pixels, 1e-5f);
}
