// Inverse FFT of 128 points per block: Stockham stages between two shared buffers, and a division by the length.
constexpr int kPoints = 128;

__global__ void inverse_fft(const float* spectrum_re, const float* spectrum_im, float* signal_re, float* signal_im,
                            int transforms) {
  __shared__ float re[2][kPoints], im[2][kPoints];
  if (blockIdx.x >= transforms) return;
  const int j = threadIdx.x;
  const int origin = blockIdx.x * kPoints;

  for (int i = j; i < kPoints; i += blockDim.x) {
    re[0][i] = spectrum_re[origin + i];
    im[0][i] = spectrum_im[origin + i];
  }
  __syncthreads();

  int from = 0;
  for (int len = 1; len < kPoints; len *= 2) {
    const int k = j % len;
    const float phase = 3.14159265f * k / len;
    const float c = cosf(phase), s = sinf(phase);
    const float ar = re[from][j], ai = im[from][j];
    const float br = re[from][j + kPoints / 2], bi = im[from][j + kPoints / 2];
    const float tr = br * c - bi * s, ti = br * s + bi * c;

    const int to = 1 - from, at = 2 * (j - k) + k;
    re[to][at] = ar + tr;
    im[to][at] = ai + ti;
    re[to][at + len] = ar - tr;
    im[to][at + len] = ai - ti;
    from = to;
    __syncthreads();
  }

  for (int i = j; i < kPoints; i += blockDim.x) {
    signal_re[origin + i] = re[from][i] / kPoints;
    signal_im[origin + i] = im[from][i] / kPoints;
  }
}

void synthesize(const float* spectrum_re, const float* spectrum_im, float* signal_re, float* signal_im,
                int transforms) {
  inverse_fft<<<transforms, kPoints / 2>>>(spectrum_re, spectrum_im, signal_re, signal_im, transforms);
}
