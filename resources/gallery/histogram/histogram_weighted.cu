// Weighted bin count: each label adds its weight to its bin.
#include <cstdint>

__global__ void weighted_bincount(const int32_t* __restrict__ labels, const float* __restrict__ weights,
                                  float* __restrict__ totals, int64_t numel, int32_t nbins) {
  const int64_t step = static_cast<int64_t>(gridDim.x) * blockDim.x;
  for (int64_t idx = static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x; idx < numel; idx += step) {
    const int32_t label = labels[idx];
    if (label >= 0 && label < nbins) {
      atomicAdd(totals + label, weights[idx]);
    }
  }
}

void bincount(const int32_t* labels, const float* weights, float* totals, int64_t numel, int32_t nbins) {
  weighted_bincount<<<(numel + 1023) / 1024, 256>>>(labels, weights, totals, numel, nbins);
}
