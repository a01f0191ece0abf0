// Winograd F(2 x 2, 3 x 3): a thread turns 4 x 4 inputs into 2 x 2 outputs with 16 multiplies per channel.
// The filters U are already transformed. H and W are even.
__global__ void winograd_2x2_3x3(const float* __restrict__ in, const float* __restrict__ U, float* __restrict__ out,
                                 int C, int K, int H, int W) {
  const int x = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  const int y = 2 * (blockIdx.y * blockDim.y + threadIdx.y);
  const int k = blockIdx.z;
  const int out_h = H - 2, out_w = W - 2;
  if (x >= out_w || y >= out_h || k >= K) return;

  float m[4][4] = {};
  for (int c = 0; c < C; ++c) {
    float d[4][4], t[4][4];
    for (int i = 0; i < 4; ++i)
      for (int j = 0; j < 4; ++j) d[i][j] = in[(c * H + y + i) * W + x + j];

    for (int j = 0; j < 4; ++j) {
      t[0][j] = d[0][j] - d[2][j];
      t[1][j] = d[1][j] + d[2][j];
      t[2][j] = d[2][j] - d[1][j];
      t[3][j] = d[1][j] - d[3][j];
    }
    const float* u = U + (k * C + c) * 16;
    for (int i = 0; i < 4; ++i) {
      m[i][0] += u[4 * i + 0] * (t[i][0] - t[i][2]);
      m[i][1] += u[4 * i + 1] * (t[i][1] + t[i][2]);
      m[i][2] += u[4 * i + 2] * (t[i][2] - t[i][1]);
      m[i][3] += u[4 * i + 3] * (t[i][1] - t[i][3]);
    }
  }

  float s[2][4];
  for (int j = 0; j < 4; ++j) {
    s[0][j] = m[0][j] + m[1][j] + m[2][j];
    s[1][j] = m[1][j] - m[2][j] - m[3][j];
  }
  for (int i = 0; i < 2; ++i) {
    float* row = out + (k * out_h + y + i) * out_w + x;
    row[0] = s[i][0] + s[i][1] + s[i][2];
    row[1] = s[i][1] - s[i][2] - s[i][3];
  }
}

void winograd_conv(const float* in, const float* U, float* out, int C, int K, int H, int W) {
  const dim3 grid((W - 2 + 31) / 32, (H - 2 + 15) / 16, K);
  winograd_2x2_3x3<<<grid, dim3(16, 8)>>>(in, U, out, C, K, H, W);
}
