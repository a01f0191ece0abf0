// The thread block as a group, and the grid's indices. Other groups are declared only to be refused.
#pragma once

#define __TS_SUBGROUP __TS_REFUSE("groups within a block are not supported", "Use __syncwarp and the __shfl_*_sync functions.")
#define __TS_GRID_BARRIER __TS_REFUSE("cuTile has no barrier across blocks", "Split the kernel in two at this point.")

namespace cooperative_groups {

struct thread_block {
  __TS_OP(barrier) static void sync();
  __device__ static dim3 group_index() { return blockIdx; }
  __device__ static dim3 thread_index() { return threadIdx; }
  __device__ static dim3 dim_threads() { return blockDim; }
  __device__ static dim3 group_dim() { return blockDim; }
  __device__ static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  __device__ static unsigned size() { return num_threads(); }
  __device__ static unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
};

struct grid_group {
  __TS_GRID_BARRIER static void sync();
  __device__ static dim3 block_index() { return blockIdx; }
  __device__ static dim3 dim_blocks() { return gridDim; }
  __device__ static dim3 group_dim() { return gridDim; }
  __device__ static unsigned long long num_blocks() { return (unsigned long long)gridDim.x * (gridDim.y * gridDim.z); }
  __device__ static unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  __device__ static unsigned long long size() { return num_threads(); }
  __device__ static unsigned long long block_rank() {
    return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  __device__ static unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
};

struct thread_group {
  __TS_SUBGROUP thread_group(const thread_block&);
  __TS_SUBGROUP void sync() const;
  __TS_SUBGROUP unsigned size() const;
  __TS_SUBGROUP unsigned num_threads() const;
  __TS_SUBGROUP unsigned thread_rank() const;
};

struct coalesced_group : thread_group {
  __TS_SUBGROUP unsigned meta_group_rank() const;
  __TS_SUBGROUP unsigned meta_group_size() const;
  __TS_SUBGROUP int any(int) const;
  __TS_SUBGROUP int all(int) const;
  __TS_SUBGROUP unsigned ballot(int) const;
  template <class T> __TS_SUBGROUP T shfl(T, int) const;
  template <class T> __TS_SUBGROUP T shfl_up(T, int) const;
  template <class T> __TS_SUBGROUP T shfl_down(T, int) const;
  template <class T> __TS_SUBGROUP T shfl_xor(T, int) const;
};

template <unsigned Size, class Parent = void> struct thread_block_tile : coalesced_group {};

__TS_INLINE thread_block this_thread_block() { return {}; }
__TS_INLINE grid_group this_grid() { return {}; }
__TS_SUBGROUP coalesced_group coalesced_threads();
template <unsigned Size, class Parent> __TS_SUBGROUP thread_block_tile<Size> tiled_partition(const Parent&);
__TS_SUBGROUP thread_group tiled_partition(const thread_group&, unsigned);

template <class Group> __device__ void sync(const Group& group) { group.sync(); }
template <class Group> __device__ void synchronize(const Group& group) { group.sync(); }

template <class T> struct plus {};
template <class T> struct less {};
template <class T> struct greater {};
template <class T> struct bit_and {};
template <class T> struct bit_or {};
template <class T> struct bit_xor {};

template <class Group, class T, class Combine> __TS_SUBGROUP T reduce(const Group&, T, Combine);

} // namespace cooperative_groups
