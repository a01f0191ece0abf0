// im2col: each window of an image becomes a column, so that a GEMM can do the convolution.
__global__ void im2col(const float* image, float* columns, int channels, int height, int width, int ksize, int pad,
                       int stride) {
  const int out_h = (height + 2 * pad - ksize) / stride + 1;
  const int out_w = (width + 2 * pad - ksize) / stride + 1;
  const int total = channels * out_h * out_w;

  for (int id = blockIdx.x * blockDim.x + threadIdx.x; id < total; id += blockDim.x * gridDim.x) {
    const int ox = id % out_w;
    const int oy = id / out_w % out_h;
    const int channel = id / (out_w * out_h);
    float* dst = columns + (channel * ksize * ksize * out_h + oy) * out_w + ox;

    for (int i = 0; i < ksize; ++i) {
      for (int j = 0; j < ksize; ++j) {
        const int y = oy * stride - pad + i;
        const int x = ox * stride - pad + j;
        const bool inside = y >= 0 && x >= 0 && y < height && x < width;
        *dst = inside ? image[(channel * height + y) * width + x] : 0.f;
        dst += out_h * out_w;
      }
    }
  }
}

void unfold(const float* image, float* columns, int channels, int height, int width, int ksize, int pad, int stride) {
  const int work = channels * height * width / (stride * stride);
  im2col<<<(work + 255) / 256, 256>>>(image, columns, channels, height, width, ksize, pad, stride);
}
