// CUB's collectives of a block and of a warp. They keep their own shared memory, and leave the caller's unused.
// That still has the size that it has in CUB, since kernels lay out their dynamic shared memory by it.
#pragma once

#include "utilities.h"

namespace cub {

#define __TS_COLLECTIVE(Name, ...)                                                                                     \
  struct alignas(__VA_ARGS__) TempStorage { unsigned char __bytes[sizeof(__VA_ARGS__)]; };                             \
  Name() = default;                                                                                                    \
  __device__ Name(TempStorage&) {}

template <class T, int Threads> struct __raking_layout { char warp; typename BlockRakingLayout<T, Threads>::TempStorage grid; T total; };
template <class T, int Threads, int Warps = (Threads + 31) / 32> struct __reduction_layout { char warps[Warps]; T totals[Warps], prefix; };
template <class T, int Threads, int Warps = (Threads + 31) / 32> struct alignas(32) __scan_layout { T totals[Warps]; char warps[Warps]; T prefix; };
template <class T, int Threads, int Items> struct alignas(16) __exchange_layout {
  T items[Threads * Items + (Items > 4 && PowerOfTwo<Items>::VALUE ? Threads * Items / 32 : 0)];
};

template <class T, unsigned Threads> struct __reduce {
  typedef __ts_group<Threads> __group;

  template <class Op> __device__ T Reduce(T x, Op op) { return __group::reduce(x, op); }
  template <class Op> __device__ T Reduce(T x, Op op, int valid) {
    constexpr int mark = __is_base_of(__ts_sum, Op)        ? __ts_block_sum
                         : __is_base_of(__ts_greatest, Op) ? __ts_block_max
                         : __is_base_of(__ts_least, Op)    ? __ts_block_min : 0;
    constexpr bool isMarked = mark != 0 && Threads >= 32 && __is_arithmetic(T);
    if constexpr (isMarked) __ts_copy_mark(mark, Threads);
    x = __of_first(x, op, valid);
    if constexpr (isMarked) __ts_copy_mark(__ts_block_end);
    return x;
  }
  // The threads beyond `valid` may have exited, or the block may not have them.
  template <class Op> __device__ static T __of_first(T x, Op op, int valid) {
    const int present = min(Threads, __ts_threads());
    if constexpr (__is_base_of(__ts_sum, Op) && __is_arithmetic(T)) {
      // Adding zeros lifts to one masked sum, even where `valid` is known only at run time.
      const unsigned live = valid < present ? __activemask() : 0xffffffff;
      if constexpr (__group::warps > 1) __group::template clear<T>();
      return __group::template reduce<false>(int(__group::rank()) < valid ? x : T(), op, present, live);
    } else {
      return __group::template reduce<false>(x, op, min(valid, present));
    }
  }
  template <int Items, class Op> __device__ T Reduce(const T (&items)[Items], Op op) {
    T x = items[0];
#pragma unroll
    for (int at = 1; at < Items; ++at) x = __ts_combine(op, x, items[at]);
    return Reduce(x, op);
  }
#define __TS_REDUCTION(name, Op)                                                                                       \
  __device__ T name(T x) { return Reduce(x, Op()); }                                                                   \
  __device__ T name(T x, int valid) { return Reduce(x, Op(), valid); }                                                 \
  template <int Items> __device__ T name(const T (&items)[Items]) { return Reduce(items, Op()); }
  __TS_REDUCTION(Sum, __ts_sum)
  __TS_REDUCTION(Min, __ts_least)
  __TS_REDUCTION(Max, __ts_greatest)
};

template <class Op, class T> concept __ts_combines = requires(Op op, T x) { op(x, x); };

// Each thread has one item, or an array of consecutive ones. What follows the operation is a variable for the total,
// or a callback that is given the total and gives the value to start from.
template <class T, unsigned Threads> struct __scan {
  typedef __ts_group<Threads> __group;

  template <bool IsInclusive, bool HasStart, int Items, class Op, class... Last>
  __device__ static void __run(const T* in, T* out, T start, Op op, Last&... last) {
    constexpr bool callsBack = (!__is_same(Last, T) || ...), starts = HasStart || callsBack;
    T x = in[0];
#pragma unroll
    for (int at = 1; at < Items; ++at) x = __ts_combine(op, x, in[at]);
    const __ts_scanned<T> scanned = __group::scan(x, op);
    if constexpr (callsBack) {
      if (__group::rank() < 32) start = (last(scanned.total), ...);
      start = __group::broadcast(start, 0);
    } else {
      ((last = scanned.total), ...);
    }
    if constexpr (IsInclusive && Items == 1) {
      *out = starts ? __ts_combine(op, start, scanned.inclusive) : T(scanned.inclusive);
    } else {
      const bool isFirst = __group::rank() == 0;
      T running = isFirst ? T(start) : starts ? __ts_combine(op, start, scanned.before) : T(scanned.before);
#pragma unroll
      for (int at = 0; at < Items; ++at) {
        const T next = !starts && at == 0 && isFirst ? T(in[at]) : __ts_combine(op, running, in[at]);
        out[at] = IsInclusive ? T(next) : T(running);
        running = next;
      }
    }
  }

#define __TS_SCANS(Head, In, Out, items, in, out)                                                                      \
  template <Head class Op, class... Last> requires __ts_combines<Op, T>                                                \
  __device__ void InclusiveScan(In, Out, Op op, Last&... last) { __run<true, false, items>(in, out, T(), op, last...); } \
  template <Head class Op, class... Last> requires __ts_combines<Op, T>                                                \
  __device__ void ExclusiveScan(In, Out, Op op, Last&... last) { __run<false, false, items>(in, out, T(), op, last...); } \
  template <Head class Op, class... Last> requires __ts_combines<Op, T>                                                \
  __device__ void InclusiveScan(In, Out, T start, Op op, Last&... last) { __run<true, true, items>(in, out, start, op, last...); } \
  template <Head class Op, class... Last> requires __ts_combines<Op, T>                                                \
  __device__ void ExclusiveScan(In, Out, T start, Op op, Last&... last) { __run<false, true, items>(in, out, start, op, last...); } \
  template <Head class... Last> __device__ void InclusiveSum(In, Out, Last&... last) { InclusiveScan(x, result, __ts_sum(), last...); } \
  template <Head class... Last> __device__ void ExclusiveSum(In, Out, Last&... last) { ExclusiveScan(x, result, __ts_sum(), last...); }
#define __TS_ITEMS int Items,
  __TS_SCANS(, T x, T& result, 1, &x, &result)
  __TS_SCANS(__TS_ITEMS, const T (&x)[Items], T (&result)[Items], Items, x, result)

  template <class Op> __device__ void Scan(T x, T& inclusive, T& exclusive, Op op) {
    InclusiveScan(x, inclusive, op), ExclusiveScan(x, exclusive, op);
  }
  template <class Op> __device__ void Scan(T x, T& inclusive, T& exclusive, T start, Op op) {
    InclusiveScan(x, inclusive, start, op), ExclusiveScan(x, exclusive, start, op);
  }
  __device__ T Broadcast(T x, unsigned from) { return __group::broadcast(x, from); }
};

// Where a thread's items lie: `step` apart, from `first`.
struct __arrangement {
  int first, step;

  template <class In, class T, int Items> __device__ void load(In from, T (&items)[Items]) const {
#pragma unroll
    for (int at = 0; at < Items; ++at) items[at] = from[first + at * step];
  }
  template <class In, class T, int Items> __device__ void load(In from, T (&items)[Items], int valid) const {
#pragma unroll
    for (int at = 0; at < Items; ++at)
      if (first + at * step < valid) items[at] = from[first + at * step];
  }
  template <class In, class T, int Items, class Default> __device__ void load(In from, T (&items)[Items], int valid, Default otherwise) const {
#pragma unroll
    for (int at = 0; at < Items; ++at) items[at] = otherwise;
    load(from, items, valid);
  }
  template <class Out, class T, int Items, class... Valid> __device__ void store(Out to, T (&items)[Items], Valid... valid) const {
#pragma unroll
    for (int at = 0; at < Items; ++at)
      if (((first + at * step < int(valid)) && ...)) to[first + at * step] = items[at];
  }
};

#define __TS_DIRECT(Name, name, Layout, first, step)                                                             \
  template <class Pointer, class T, int Items, class... Rest>                                                     \
  __device__ void Name##Direct##Layout(int rank, Pointer array, T (&items)[Items], Rest... rest) {                     \
    __arrangement{first, step}.name(array, items, rest...);                                                            \
  }
#define __TS_DIRECTS(Name, name)                                                                                       \
  __TS_DIRECT(Name, name, Blocked, rank * Items, 1)                                                                  \
  __TS_DIRECT(Name, name, BlockedVectorized, rank * Items, 1)                                                        \
  __TS_DIRECT(Name, name, WarpStriped, rank / 32 * 32 * Items + rank % 32, 32)                                       \
  template <int Threads, class Pointer, class T, int Items, class... Rest>                                             \
  __device__ void Name##DirectStriped(int rank, Pointer array, T (&items)[Items], Rest... rest) {                      \
    __arrangement{rank, Threads}.name(array, items, rest...);                                                          \
  }
__TS_DIRECTS(Load, load)
__TS_DIRECTS(Store, store)

// The algorithms that transpose differ only in speed from the direct one, and in that they wait for the group.
template <unsigned Threads, int Items, bool IsStriped, bool Waits> struct __transfer {
  __device__ static __arrangement __places() {
    const int rank = __ts_group<Threads>::rank();
    return {IsStriped ? rank : rank * Items, IsStriped ? int(Threads) : 1};
  }
  template <class In, class T, class... Rest> __device__ void Load(In from, T (&items)[Items], Rest... rest) {
    if (Waits) __ts_group<Threads>::sync();
    __places().load(from, items, rest...);
    if (Waits) __ts_group<Threads>::sync();
  }
  template <class Out, class T, class... Rest> __device__ void Store(Out to, T (&items)[Items], Rest... rest) {
    if (Waits) __ts_group<Threads>::sync();
    __places().store(to, items, rest...);
  }
};

enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
template <class T, int X, BlockReduceAlgorithm How = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1, int = 0>
struct BlockReduce : __reduce<T, X * Y * Z> {
  __TS_COLLECTIVE(BlockReduce, std::conditional_t<How == BLOCK_REDUCE_WARP_REDUCTIONS, __reduction_layout<T, X * Y * Z>,
                                                  typename BlockRakingLayout<T, X * Y * Z>::TempStorage>)
};
template <class T, int X, BlockScanAlgorithm How = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1, int = 0>
struct BlockScan : __scan<T, X * Y * Z> {
  __TS_COLLECTIVE(BlockScan, std::conditional_t<How == BLOCK_SCAN_WARP_SCANS && X * Y * Z % 32 == 0, __scan_layout<T, X * Y * Z>,
                                                __raking_layout<T, X * Y * Z>>)
};
template <class T, int Lanes = 32, int = 0> struct WarpReduce : __reduce<T, Lanes> { __TS_COLLECTIVE(WarpReduce, char) };
template <class T, int Lanes = 32, int = 0> struct WarpScan : __scan<T, Lanes> { __TS_COLLECTIVE(WarpScan, char) };

#define __TS_TRANSFERS(Name, NAME)                                                                                     \
  enum Block##Name##Algorithm {                                                                                        \
    BLOCK_##NAME##_DIRECT, BLOCK_##NAME##_STRIPED, BLOCK_##NAME##_VECTORIZE, BLOCK_##NAME##_TRANSPOSE,                 \
    BLOCK_##NAME##_WARP_TRANSPOSE, BLOCK_##NAME##_WARP_TRANSPOSE_TIMESLICED                                            \
  };                                                                                                                   \
  enum Warp##Name##Algorithm { WARP_##NAME##_DIRECT, WARP_##NAME##_STRIPED, WARP_##NAME##_VECTORIZE, WARP_##NAME##_TRANSPOSE }; \
  template <class T, int X, int Items, Block##Name##Algorithm How = BLOCK_##NAME##_DIRECT, int Y = 1, int Z = 1, int = 0> \
  struct Block##Name : __transfer<X * Y * Z, Items, How == BLOCK_##NAME##_STRIPED, (How >= BLOCK_##NAME##_TRANSPOSE)> { \
    static constexpr int __sharing = How == BLOCK_##NAME##_WARP_TRANSPOSE_TIMESLICED ? 32 : X * Y * Z;                 \
    __TS_COLLECTIVE(Block##Name, std::conditional_t<(How >= BLOCK_##NAME##_TRANSPOSE), __exchange_layout<T, __sharing, Items>, char>) \
  };                                                                                                                   \
  template <class T, int Items, Warp##Name##Algorithm How = WARP_##NAME##_DIRECT, int Lanes = 32, int = 0>             \
  struct Warp##Name : __transfer<Lanes, Items, How == WARP_##NAME##_STRIPED, How == WARP_##NAME##_TRANSPOSE> {         \
    __TS_COLLECTIVE(Warp##Name, std::conditional_t<How == WARP_##NAME##_TRANSPOSE, __exchange_layout<T, Lanes, Items>, char>) \
  };
__TS_TRANSFERS(Load, LOAD)
__TS_TRANSFERS(Store, STORE)

} // namespace cub
