#include "ptx_callers.h"

#include <tile_cuda_ptx.cuh>

namespace tile_cuda {
namespace {

__global__ void mixKernel(uint64_t* records) {
  uint64_t* record = records + 6 * threadIdx.x;
  tile_ptx_blake2b_g(record, record[4], record[5]);
}

__global__ void dotKernel(const float* a, const float* b, int count, float* out) {
  out[threadIdx.x] = tile_ptx_warp_dot(a, b, count);
}

__global__ void softmaxKernel(float* values) { values[threadIdx.x] = tile_ptx_warp_softmax(values[threadIdx.x]); }

} // namespace

void launchMix(uint64_t* records, int count) { mixKernel<<<1, count>>>(records); }
void launchDot(const float* a, const float* b, int count, float* out) { dotKernel<<<1, 32>>>(a, b, count, out); }
void launchSoftmax(float* values, int warps) { softmaxKernel<<<1, 32 * warps>>>(values); }

} // namespace tile_cuda
