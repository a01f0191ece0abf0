// Depthwise 3 x 3 convolution in NCHW: each channel has a filter and a bias of its own.
template <int KSIZE>
__global__ void depthwise_conv2d(const float* input, const float* weight, const float* bias, float* output,
                                 int batch, int channels, int height, int width) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= batch * channels * height * width) return;

  const int w = index % width;
  const int h = (index / width) % height;
  const int c = (index / width / height) % channels;
  const int n = index / width / height / channels;

  const float* plane = input + (n * channels + c) * height * width;
  const float* taps = weight + c * KSIZE * KSIZE;
  float value = bias[c];
#pragma unroll
  for (int kh = 0; kh < KSIZE; ++kh) {
#pragma unroll
    for (int kw = 0; kw < KSIZE; ++kw) {
      const int h_in = h + kh - KSIZE / 2;
      const int w_in = w + kw - KSIZE / 2;
      if (h_in >= 0 && h_in < height && w_in >= 0 && w_in < width) {
        value += taps[kh * KSIZE + kw] * plane[h_in * width + w_in];
      }
    }
  }
  output[index] = value;
}

void depthwise_forward(const float* input, const float* weight, const float* bias, float* output, int batch,
                       int channels, int height, int width) {
  const int total = batch * channels * height * width;
  depthwise_conv2d<3><<<(total + 255) / 256, 256>>>(input, weight, bias, output, batch, channels, height, width);
}
