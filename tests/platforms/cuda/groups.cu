// Cooperative groups, at the edges of what they accept and with operations that do not commute.
#include "put.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/std/limits>
#include <cuda_fp16.h>

namespace cg = cooperative_groups;

// The greater of two values, by all but their low bits: which of two equal ones wins shows the order.
struct Best {
  __device__ int operator()(int a, int b) const { return a >> 8 >= b >> 8 ? a : b; }
};
#define TIED (t * 7 % 3 << 8 | t)
#define PLACE(group) PUT(group.meta_group_rank() * 100 + group.meta_group_size())

__global__ void __launch_bounds__(32) partitions(int* out) {
  START;
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  auto byTruth = cg::labeled_partition(warp, t % 2 == zero); PLACE(byTruth);
  auto byNumber = cg::labeled_partition(warp, int(t % 2 == zero)); PLACE(byNumber);
  auto whole = cg::binary_partition(warp, t >= zero); PLACE(whole);
  auto larger = cg::tiled_partition(byTruth, 16); PLACE(larger);
  auto smaller = cg::tiled_partition(cg::binary_partition(warp, t % 3 == zero), 4); PLACE(smaller); PUT(smaller.size());
}

__global__ void __launch_bounds__(32) shuffles(int* out) {
  START;
  auto all = cg::coalesced_threads();
  PUT(all.shfl(t, all.thread_rank() + 1)); PUT(all.shfl(t, t - 1)); PUT(all.shfl_up(t, 3)); PUT(all.shfl_down(t, 3));
  auto odd = cg::binary_partition(all, t % 2);
  PUT(odd.shfl_up(t, 3)); PUT(odd.shfl_down(t, 20));
  auto eight = cg::tiled_partition<8>(cg::this_thread_block());
  PUT(eight.shfl(t, eight.thread_rank() + 1)); PUT(eight.shfl(t, -1));
}

__global__ void __launch_bounds__(32) ties_in_a_warp(int* out) {
  START;
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  auto eight = cg::tiled_partition<8>(warp);
  auto all = cg::coalesced_threads();
  auto some = cg::binary_partition(warp, t % 4 == zero);
  PUT(cg::reduce(warp, TIED, Best())); PUT(cg::reduce(eight, TIED, Best()));
  PUT(cg::reduce(all, TIED, Best())); PUT(cg::reduce(some, TIED, Best()));
  PUT(cg::inclusive_scan(warp, TIED, Best())); PUT(cg::exclusive_scan(eight, TIED, Best()));
  PUT(cg::inclusive_scan(all, TIED, Best())); PUT(cg::exclusive_scan(some, TIED, Best()));
}

__global__ void __launch_bounds__(64) ties_in_two_warps(int* out) {
  START;
  auto both = cg::tiled_partition<64>(cg::this_thread_block());
  PUT(cg::inclusive_scan(both, TIED, Best())); PUT(cg::exclusive_scan(both, TIED, Best()));
}

__global__ void __launch_bounds__(1) limits(int* out) {
  START;
  BITS(cuda::std::numeric_limits<__half>::max()); BITS(cuda::std::numeric_limits<__half>::epsilon());
  BITS(cuda::std::numeric_limits<float>::lowest()); PUT(CCCL_VERSION); BITS(FLT_MAX);
}
