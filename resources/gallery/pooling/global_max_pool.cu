// Global max pooling in NHWC: a thread walks the whole image for its channel.
#include <cmath>

__global__ void GlobalMaxPoolNHWC(const float* input, float* output, int batch, int rows, int cols, int depth) {
  const int d = blockIdx.x * blockDim.x + threadIdx.x;
  const int b = blockIdx.y;
  if (d >= depth || b >= batch) return;

  float largest = -INFINITY;
  for (int r = 0; r < rows; ++r) {
    for (int c = 0; c < cols; ++c) {
      largest = fmaxf(largest, input[((b * rows + r) * cols + c) * depth + d]);
    }
  }
  output[b * depth + d] = largest;
}

void LaunchGlobalMaxPool(const float* input, float* output, int batch, int rows, int cols, int depth) {
  GlobalMaxPoolNHWC<<<dim3((depth + 127) / 128, batch), 128>>>(input, output, batch, rows, cols, depth);
}
