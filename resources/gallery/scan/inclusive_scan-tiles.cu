// Scan of a long array, first phase: each tile is scanned with warp shuffles, and its total is kept.
// The totals are then scanned in turn, and the second phase adds them back.
__device__ __forceinline__ int warp_inclusive_sum(int x, int lane) {
#pragma unroll
  for (int delta = 1; delta < 32; delta *= 2) {
    int below = __shfl_up_sync(0xffffffffu, x, delta);
    if (lane >= delta) x += below;
  }
  return x;
}

__global__ void scan_tiles(const int *in, int *out, int *tile_totals, int n) {
  __shared__ int warp_totals[32];
  const int gid = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = threadIdx.x & 31, warp = threadIdx.x >> 5;

  int x = warp_inclusive_sum(gid < n ? in[gid] : 0, lane);
  if (lane == 31) warp_totals[warp] = x;
  __syncthreads();

  if (warp == 0) {
    int t = lane < (blockDim.x >> 5) ? warp_totals[lane] : 0;
    warp_totals[lane] = warp_inclusive_sum(t, lane);
  }
  __syncthreads();

  if (warp > 0) x += warp_totals[warp - 1];
  if (gid < n) out[gid] = x;
  if (threadIdx.x == blockDim.x - 1) tile_totals[blockIdx.x] = x;
}

void first_phase(const int *in, int *out, int *tile_totals, int n) {
  scan_tiles<<<(n + 511) / 512, 512>>>(in, out, tile_totals, n);
}
