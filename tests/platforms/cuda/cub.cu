// CUB's collectives, with counts of valid items, initial values and callbacks, on blocks of several sizes.
#include "put.cuh"

#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

// It is associative, but does not commute.
struct Best {
  __device__ int operator()(int a, int b) const { return a >> 8 >= b >> 8 ? a : b; }
};
struct Carry {
  int sum;
  __device__ int operator()(int total) { return (sum += total) - total; }
};
#define TIED (t * 7 % 5 << 8 | t)
#define WITH(...) typedef cub::__VA_ARGS__ Step; __shared__ Step::TempStorage room
#define FIRST(...) { const int result = Step(room).__VA_ARGS__; if (t == 0) out[row] = result; ++row; __syncthreads(); }
#define EACH(...) { Step(room).__VA_ARGS__; PUT(y); __syncthreads(); }
#define REDUCTIONS(valid) \
  FIRST(Sum(t + 1, valid)) FIRST(Reduce(t + 1, cuda::std::plus<>(), valid)) FIRST(Reduce(-t - 1, cuda::maximum<>(), valid)) \
  FIRST(Reduce(1000 - t, cuda::minimum<>(), valid)) FIRST(Reduce(TIED, Best(), valid))

__global__ void __launch_bounds__(256) smaller_block(int* out) {
  START; WITH(BlockReduce<int, 1024>);
  REDUCTIONS(blockDim.x) REDUCTIONS(70 + zero) REDUCTIONS(1 + zero)
}

__global__ void __launch_bounds__(100) smaller_ragged_block(int* out) {
  START; WITH(BlockReduce<int, 1024>);
  REDUCTIONS(blockDim.x) REDUCTIONS(64 + zero)
}

__global__ void __launch_bounds__(20) part_of_a_warp(int* out) {
  START; WITH(BlockReduce<int, 1024>);
  REDUCTIONS(blockDim.x)
}

__global__ void __launch_bounds__(128) more_valid_than_threads(int* out) {
  START; WITH(BlockReduce<int, 128>);
  REDUCTIONS(1000 + zero)
}

__global__ void __launch_bounds__(128) exited_threads(int* out) {
  START; WITH(BlockReduce<int, 128>);
  if (t >= 40 + zero) return;
  REDUCTIONS(40 + zero)
}

__global__ void __launch_bounds__(72) ragged_raking(int* out) {
  START; WITH(BlockReduce<int, 72, cub::BLOCK_REDUCE_RAKING>);
  int items[2] = {TIED, TIED + 128};
  FIRST(Sum(t)) FIRST(Reduce(TIED, Best())) FIRST(Reduce(items, Best())) REDUCTIONS(50 + zero)
}

__global__ void __launch_bounds__(20) warp_with_few_lanes(int* out) {
  START; WITH(WarpReduce<int>);
  REDUCTIONS(20 + zero) REDUCTIONS(7 + zero)
}

__global__ void __launch_bounds__(40) block_scans(int* out) {
  START; WITH(BlockScan<int, 40>);
  int y, total;
  Carry carry{100};
  EACH(ExclusiveSum(t + 1, y, total)) PUT(total);
  EACH(ExclusiveScan(TIED, y, 0x2ff, Best(), total)) PUT(total);
  EACH(InclusiveScan(TIED, y, Best(), total)) PUT(total);
  EACH(InclusiveSum(t, y, carry)) EACH(ExclusiveSum(t, y, carry))
  EACH(ExclusiveScan(t, y, cuda::std::plus<>(), carry))
  int items[2] = {t, 1}, results[2];
  Step(room).InclusiveScan(items, results, 9, cuda::std::plus<>(), total); PUT(results[0] * 1000 + results[1]); PUT(total);
}

__global__ void __launch_bounds__(32) warp_scans(int* out) {
  START; WITH(WarpScan<int>);
  int y, other;
  EACH(InclusiveScan(t, y, 9, cuda::std::plus<>(), other)) PUT(other);
  EACH(ExclusiveScan(TIED, y, 0x2ff, Best(), other)) PUT(other);
  EACH(Scan(t, y, other, 9, cuda::std::plus<>())) PUT(other);
  PUT(cub::ShuffleUp<8>(t, 2, 1, ~0u)); PUT(cub::ShuffleDown<8>(t, 2, 5, ~0u)); PUT(cub::ShuffleIndex<8>(t, 11, ~0u));
}

__global__ void __launch_bounds__(32) transposed_store(int* out) {
  START; WITH(BlockStore<int, 32, 2, cub::BLOCK_STORE_TRANSPOSE>);
  int items[2] = {t, 100 + t};
  Step(room).Store(out, items, 50);
}

__global__ void __launch_bounds__(1) versions(int* out) {
  START;
  PUT(CUB_VERSION); PUT(CUB_MAJOR_VERSION); PUT(CUB_MINOR_VERSION); PUT(THRUST_VERSION);
}
