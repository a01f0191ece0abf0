// Adaptive average pooling: the windows are sized so that any input gives the output size asked for.
__device__ inline int window_begin(int o, int out_size, int in_size) { return o * in_size / out_size; }
__device__ inline int window_end(int o, int out_size, int in_size) {
  return ((o + 1) * in_size + out_size - 1) / out_size;
}

__global__ void adaptive_avg_pool(const float *input, float *output, int planes, int isizeH, int isizeW, int osizeH,
                                  int osizeW) {
  if (blockIdx.x >= planes) return;
  input += blockIdx.x * isizeH * isizeW;
  output += blockIdx.x * osizeH * osizeW;

  for (int oh = threadIdx.y; oh < osizeH; oh += blockDim.y) {
    const int h0 = window_begin(oh, osizeH, isizeH), h1 = window_end(oh, osizeH, isizeH);
    for (int ow = threadIdx.x; ow < osizeW; ow += blockDim.x) {
      const int w0 = window_begin(ow, osizeW, isizeW), w1 = window_end(ow, osizeW, isizeW);
      float sum = 0;
      for (int ih = h0; ih < h1; ++ih)
        for (int iw = w0; iw < w1; ++iw) sum += input[ih * isizeW + iw];
      output[oh * osizeW + ow] = sum / ((h1 - h0) * (w1 - w0));
    }
  }
}

void pool_to_size(const float *input, float *output, int planes, int isizeH, int isizeW, int osizeH, int osizeW) {
  adaptive_avg_pool<<<planes, dim3(16, 8)>>>(input, output, planes, isizeH, isizeW, osizeH, osizeW);
}
