// A 3 x 3 convolution, batch normalisation with running statistics, and ReLU, in NCHW.
__global__ void conv_bn_relu(const float* __restrict__ in, const float* __restrict__ filters,
                             const float* __restrict__ mean, const float* __restrict__ var,
                             const float* __restrict__ gamma, const float* __restrict__ beta, float* __restrict__ out,
                             int batch, int in_ch, int out_ch, int h, int w, float eps) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int oc = blockIdx.z % out_ch;
  const int b = blockIdx.z / out_ch;
  if (x >= w || y >= h || b >= batch) return;

  float acc = 0.f;
  for (int ic = 0; ic < in_ch; ++ic) {
    const float* plane = in + (b * in_ch + ic) * h * w;
    const float* f = filters + (oc * in_ch + ic) * 9;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        const int yy = y + dy, xx = x + dx;
        if (yy >= 0 && yy < h && xx >= 0 && xx < w) acc += plane[yy * w + xx] * f[(dy + 1) * 3 + dx + 1];
      }
    }
  }
  const float normed = (acc - mean[oc]) * rsqrtf(var[oc] + eps);
  out[(blockIdx.z * h + y) * w + x] = fmaxf(normed * gamma[oc] + beta[oc], 0.f);
}

void conv_block(const float* in, const float* filters, const float* mean, const float* var, const float* gamma,
                const float* beta, float* out, int batch, int in_ch, int out_ch, int h, int w) {
  const dim3 grid((w + 15) / 16, (h + 7) / 8, batch * out_ch);
  conv_bn_relu<<<grid, dim3(16, 8)>>>(in, filters, mean, var, gamma, beta, out, batch, in_ch, out_ch, h, w, 1e-5f);
}
