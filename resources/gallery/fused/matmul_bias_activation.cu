// A linear layer with its bias and GELU: out = gelu(x * transpose(weight) + bias).
#include <cuda_fp16.h>

__device__ __forceinline__ float gelu(float v) {
  return 0.5f * v * (1.0f + tanhf(0.7978845608f * (v + 0.044715f * v * v * v)));
}

__global__ void linear_gelu(__half* out, const __half* x, const __half* weight, const __half* bias, int tokens,
                            int in_features, int out_features) {
  __shared__ float xs[16][17];
  __shared__ float ws[16][17];
  const int token = blockIdx.y * 16 + threadIdx.y;
  const int feature = blockIdx.x * 16 + threadIdx.x;
  const int weight_row = blockIdx.x * 16 + threadIdx.y;

  float acc = 0.0f;
  for (int k0 = 0; k0 < in_features; k0 += 16) {
    const int k = k0 + threadIdx.x;
    float xv = 0.0f, wv = 0.0f;
    if (k < in_features) {
      if (token < tokens) xv = __half2float(x[token * in_features + k]);
      if (weight_row < out_features) wv = __half2float(weight[weight_row * in_features + k]);
    }
    xs[threadIdx.y][threadIdx.x] = xv;
    ws[threadIdx.y][threadIdx.x] = wv;
    __syncthreads();
    for (int i = 0; i < 16; ++i) acc += xs[threadIdx.y][i] * ws[threadIdx.x][i];
    __syncthreads();
  }
  if (token < tokens && feature < out_features) {
    out[token * out_features + feature] = __float2half(gelu(acc + __half2float(bias[feature])));
  }
}

void mlp_up(__half* out, const __half* x, const __half* weight, const __half* bias, int tokens, int in_features,
            int out_features) {
  const dim3 grid((out_features + 15) / 16, (tokens + 15) / 16);
  linear_gelu<<<grid, dim3(16, 16)>>>(out, x, weight, bias, tokens, in_features, out_features);
}
