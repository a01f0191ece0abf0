// Dequantisation: int8 weights become fp16, with a scale and a zero point for each row.
#include <cuda_fp16.h>
#include <cstdint>

__global__ void dequantize_per_channel(const int8_t* q, const float* scales, const int8_t* zeros, half* w,
                                       int out_channels, int in_channels) {
    const unsigned col = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned row = blockIdx.y;
    if (row >= out_channels || col >= in_channels) return;

    const size_t at = size_t(row) * in_channels + col;
    w[at] = __float2half(float(q[at] - zeros[row]) * scales[row]);
}

void dequantize(const int8_t* q, const float* scales, const int8_t* zeros, half* w, int out_channels,
                int in_channels) {
    dim3 grid((in_channels + 255) / 256, out_channels);
    dequantize_per_channel<<<grid, 256>>>(q, scales, zeros, w, out_channels, in_channels);
}
