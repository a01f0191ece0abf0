// Group normalisation in NCHW: a block normalises one group of channels of one sample.
__device__ __forceinline__ float2 warp_total(float2 v) {
#pragma unroll
  for (int step = 1; step < 32; step <<= 1) {
    v.x += __shfl_xor_sync(0xffffffff, v.x, step);
    v.y += __shfl_xor_sync(0xffffffff, v.y, step);
  }
  return v;
}

__global__ void group_norm(const float* src, float* dst, const float* weight, const float* bias, int batch,
                           int channels, int spatial, int groups, float eps) {
  __shared__ float2 partials[32];
  if (blockIdx.x >= batch * groups) return;
  const int per_group = channels / groups;
  const int size = per_group * spatial;
  const int first_channel = blockIdx.x % groups * per_group;
  const size_t start = (size_t)blockIdx.x * size;

  float2 moments = make_float2(0.f, 0.f);
  for (int j = threadIdx.x; j < size; j += blockDim.x) {
    const float v = src[start + j];
    moments.x += v;
    moments.y += v * v;
  }
  moments = warp_total(moments);
  const int lane = threadIdx.x & 31;
  if (lane == 0) partials[threadIdx.x >> 5] = moments;
  __syncthreads();
  moments = warp_total(lane < blockDim.x / 32 ? partials[lane] : make_float2(0.f, 0.f));

  const float mean = moments.x / size;
  const float inv = rsqrtf(fmaxf(moments.y / size - mean * mean, 0.f) + eps);
  for (int j = threadIdx.x; j < size; j += blockDim.x) {
    const int channel = first_channel + j / spatial;
    dst[start + j] = (src[start + j] - mean) * inv * weight[channel] + bias[channel];
  }
}

void group_norm_f32(const float* src, float* dst, const float* weight, const float* bias, int batch, int channels,
                    int spatial, int groups) {
  group_norm<<<batch * groups, 256>>>(src, dst, weight, bias, batch, channels, spatial, groups, 1e-6f);
}
