// Segmented sum: one block adds up each run of values between two offsets.
constexpr unsigned kThreads = 128;

__global__ void segment_sum(const float* values, const int* offsets, float* sums, int num_segments) {
  __shared__ float scratch[kThreads];
  const int segment = blockIdx.x;
  if (segment >= num_segments) return;
  const int begin = offsets[segment];
  const int end = offsets[segment + 1];

  float local = 0.f;
  for (int i = begin + threadIdx.x; i < end; i += kThreads) local += values[i];
  scratch[threadIdx.x] = local;
  __syncthreads();

  unsigned active = kThreads / 2;
  while (active != 0) {
    if (threadIdx.x < active) scratch[threadIdx.x] += scratch[threadIdx.x + active];
    __syncthreads();
    active /= 2;
  }
  if (threadIdx.x == 0) sums[segment] = scratch[0];
}

void SegmentSum(const float* values, const int* offsets, float* sums, int num_segments) {
  segment_sum<<<num_segments, kThreads>>>(values, offsets, sums, num_segments);
}
