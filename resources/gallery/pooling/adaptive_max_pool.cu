// Adaptive max pooling: the largest value of each window, and where it was, for the backward pass.
#include <cfloat>

__global__ void adaptiveMaxPool(const float* in, float* out, int* argmax, int planes, int inH, int inW, int outH,
                                int outW) {
    const int tid = blockIdx.x * blockDim.x + threadIdx.x;
    if (tid < planes * outH * outW) {
        const int x = tid % outW;
        const int y = tid / outW % outH;
        const float* plane = in + tid / (outW * outH) * inH * inW;

        const int top = y * inH / outH, bottom = ((y + 1) * inH - 1) / outH + 1;
        const int left = x * inW / outW, right = ((x + 1) * inW - 1) / outW + 1;

        float maxVal = -FLT_MAX;
        int maxIdx = -1;
        for (int i = top; i < bottom; i++) {
            for (int j = left; j < right; j++) {
                const float v = plane[i * inW + j];
                if (v > maxVal) {
                    maxVal = v;
                    maxIdx = i * inW + j;
                }
            }
        }
        out[tid] = maxVal;
        argmax[tid] = maxIdx;
    }
}

void adaptiveMaxPoolForward(const float* in, float* out, int* argmax, int planes, int inH, int inW, int outH,
                            int outW) {
    adaptiveMaxPool<<<(planes * outH * outW + 127) / 128, 128>>>(in, out, argmax, planes, inH, inW, outH, outW);
}
