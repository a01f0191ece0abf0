// Vectorised add and ReLU: four floats at a time, in a grid-stride loop with a scalar tail.
#include <cuda_runtime.h>

__global__ void add_relu(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ out, int n) {
    const int first = blockIdx.x * blockDim.x + threadIdx.x;
    const int quads = n / 4;
    for (int q = first; q < quads; q += gridDim.x * blockDim.x) {
        const float4 u = reinterpret_cast<const float4*>(a)[q];
        const float4 v = reinterpret_cast<const float4*>(b)[q];
        float4 r;
        r.x = fmaxf(u.x + v.x, 0.f);
        r.y = fmaxf(u.y + v.y, 0.f);
        r.z = fmaxf(u.z + v.z, 0.f);
        r.w = fmaxf(u.w + v.w, 0.f);
        reinterpret_cast<float4*>(out)[q] = r;
    }
    const int rest = quads * 4 + first;
    if (rest < n) out[rest] = fmaxf(a[rest] + b[rest], 0.f);
}

void launch_add_relu(const float* a, const float* b, float* out, int n, cudaStream_t stream) {
    add_relu<<<(n + 2047) / 2048, 256, 0, stream>>>(a, b, out, n);
}
