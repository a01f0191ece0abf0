// Segmented scan: prefix sums within each block that start again wherever a head flag is set.
template <int BLOCK>
__global__ void segmented_scan(const float* __restrict__ values, const int* __restrict__ heads,
                               float* __restrict__ result, int count) {
  __shared__ float sum[BLOCK];
  __shared__ int closed[BLOCK];
  const int t = threadIdx.x;
  const int g = blockIdx.x * BLOCK + t;
  const bool inside = g < count;

  sum[t] = inside ? values[g] : 0.f;
  closed[t] = inside ? heads[g] : 1;
  __syncthreads();

  for (int d = 1; d < BLOCK; d <<= 1) {
    float s = sum[t];
    int f = closed[t];
    if (t >= d && !f) {
      s += sum[t - d];
      f = closed[t - d];
    }
    __syncthreads();
    sum[t] = s;
    closed[t] = f;
    __syncthreads();
  }
  if (inside) result[g] = sum[t];
}

void run(const float* values, const int* heads, float* result, int count) {
  segmented_scan<256><<<(count + 255) / 256, 256>>>(values, heads, result, count);
}
