// Affine quantisation: q = clamp(round(x / scale) + zero_point), with limits that the caller chooses.
__global__ void QuantizeLinear(const float* x, unsigned char* y, float scale, int zero_point, int qmin, int qmax,
                               int count) {
  int id = threadIdx.x + blockIdx.x * blockDim.x;
  if (id < count) {
    int q = static_cast<int>(rintf(x[id] / scale)) + zero_point;
    q = q < qmin ? qmin : q;
    q = q > qmax ? qmax : q;
    y[id] = static_cast<unsigned char>(q);
  }
}

void Quantize(const float* x, unsigned char* y, float scale, int zero_point, int count) {
  QuantizeLinear<<<(count + 255) / 256, 256>>>(x, y, scale, zero_point, 0, 255, count);
}
