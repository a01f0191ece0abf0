// Max pooling: the largest value in each window of every plane, with padding.
#include <cfloat>

__global__ void max_pool_forward(const float* bottom, float* top, int planes, int height, int width, int pooled_h,
                                 int pooled_w, int kernel, int stride, int pad) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= planes * pooled_h * pooled_w) return;
  int pw = index % pooled_w;
  int ph = (index / pooled_w) % pooled_h;
  int plane = index / pooled_w / pooled_h;

  int hstart = ph * stride - pad, wstart = pw * stride - pad;
  int hend = min(hstart + kernel, height), wend = min(wstart + kernel, width);
  hstart = max(hstart, 0);
  wstart = max(wstart, 0);

  const float* slice = bottom + plane * height * width;
  float best = -FLT_MAX;
  for (int h = hstart; h < hend; ++h)
    for (int w = wstart; w < wend; ++w)
      if (slice[h * width + w] > best) best = slice[h * width + w];
  top[index] = best;
}

void max_pool(const float* bottom, float* top, int planes, int height, int width, int kernel, int stride, int pad) {
  int pooled_h = (height + 2 * pad - kernel) / stride + 1, pooled_w = (width + 2 * pad - kernel) / stride + 1;
  max_pool_forward<<<(planes * pooled_h * pooled_w + 255) / 256, 256>>>(bottom, top, planes, height, width, pooled_h,
                                                                        pooled_w, kernel, stride, pad);
}
