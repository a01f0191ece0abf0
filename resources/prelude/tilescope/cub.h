// CUB's collectives of a block and of a warp. They keep their own shared memory, and leave the caller's unused.
#pragma once

#include "../cuda_bf16.h"
#include "libcu.h"

#define CUB_VERSION 300001
#define CUB_MAJOR_VERSION 3
#define CUB_MINOR_VERSION 0
#define CUB_SUBMINOR_VERSION 1
#define THRUST_VERSION CUB_VERSION
#define CUB_PTX_WARP_THREADS 32

namespace cub {

struct NullType {};
template <class T> struct Uninitialized {
  T __value;
  __device__ T& Alias() { return __value; }
};
template <class Key, class Value> struct KeyValuePair {
  Key key;
  Value value;

  KeyValuePair() = default;
  __TS_BOTH KeyValuePair(const Key& key, const Value& value) : key(key), value(value) {}
};

struct Sum : __ts_sum {};
struct Min : __ts_least {};
struct Max : __ts_greatest {};
#define __TS_ARG_EXTREME(name, symbol)                                                                                 \
  struct name {                                                                                                        \
    template <class Pair> __TS_BOTH Pair operator()(const Pair& a, const Pair& b) const {                              \
      if (b.value symbol a.value || (a.value == b.value && b.key < a.key)) return b;                                   \
      return a;                                                                                                        \
    }                                                                                                                  \
  };
__TS_ARG_EXTREME(ArgMin, <)
__TS_ARG_EXTREME(ArgMax, >)

__TS_DEVICE unsigned LaneId() { return __ts_lane(); }
template <int Width, class T> __device__ T ShuffleIndex(T x, int lane, unsigned mask) { return __ts_shuffle(mask, x, lane, Width); }
template <int Width, class T> __device__ T ShuffleUp(T x, int delta, int first, unsigned mask) {
  const T other = __ts_shuffle_up(mask, x, delta, Width);
  return int(__ts_lane() % Width) - delta >= first ? other : T(x);
}
template <int Width, class T> __device__ T ShuffleDown(T x, int delta, int last, unsigned mask) {
  const T other = __ts_shuffle_down(mask, x, delta, Width);
  return int(__ts_lane() % Width) + delta <= last ? other : T(x);
}

#define __TS_COLLECTIVE(Name)                                                                                          \
  struct TempStorage {};                                                                                               \
  Name() = default;                                                                                                    \
  __device__ Name(TempStorage&) {}

template <class T, unsigned Threads> struct __reduce {
  typedef __ts_group<Threads> __group;

  template <class Op> __device__ T Reduce(T x, Op op) { return __group::reduce(x, op); }
  // The threads beyond `valid` may have exited, or the block may not have them.
  template <class Op> __device__ T Reduce(T x, Op op, int valid) {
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
#define __TS_DERIVED(Name, ...) struct Name : __VA_ARGS__ { __TS_COLLECTIVE(Name) };
template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1, int = 0>
__TS_DERIVED(BlockReduce, __reduce<T, X * Y * Z>)
template <class T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1, int = 0>
__TS_DERIVED(BlockScan, __scan<T, X * Y * Z>)
template <class T, int Lanes = 32, int = 0> __TS_DERIVED(WarpReduce, __reduce<T, Lanes>)
template <class T, int Lanes = 32, int = 0> __TS_DERIVED(WarpScan, __scan<T, Lanes>)

#define __TS_TRANSFERS(Name, NAME)                                                                                     \
  enum Block##Name##Algorithm {                                                                                        \
    BLOCK_##NAME##_DIRECT, BLOCK_##NAME##_STRIPED, BLOCK_##NAME##_VECTORIZE, BLOCK_##NAME##_TRANSPOSE,                 \
    BLOCK_##NAME##_WARP_TRANSPOSE, BLOCK_##NAME##_WARP_TRANSPOSE_TIMESLICED                                            \
  };                                                                                                                   \
  enum Warp##Name##Algorithm { WARP_##NAME##_DIRECT, WARP_##NAME##_STRIPED, WARP_##NAME##_VECTORIZE, WARP_##NAME##_TRANSPOSE }; \
  template <class T, int X, int Items, Block##Name##Algorithm How = BLOCK_##NAME##_DIRECT, int Y = 1, int Z = 1, int = 0> \
  __TS_DERIVED(Block##Name, __transfer<X * Y * Z, Items, How == BLOCK_##NAME##_STRIPED, (How >= BLOCK_##NAME##_TRANSPOSE)>) \
  template <class T, int Items, Warp##Name##Algorithm How = WARP_##NAME##_DIRECT, int Lanes = 32, int = 0>             \
  __TS_DERIVED(Warp##Name, __transfer<Lanes, Items, How == WARP_##NAME##_STRIPED, How == WARP_##NAME##_TRANSPOSE>)
__TS_TRANSFERS(Load, LOAD)
__TS_TRANSFERS(Store, STORE)

template <class T, int X, int Items, bool = false, int Y = 1, int Z = 1, int = 0> struct BlockExchange {
  __TS_COLLECTIVE(BlockExchange)

  template <bool FromStriped, class Out> __device__ static void __rearrange(const T (&in)[Items], Out (&out)[Items]) {
    __shared__ T exchanged[X * Y * Z * Items];
    __transfer<X * Y * Z, Items, FromStriped, false>().Store(exchanged, in);
    __transfer<X * Y * Z, Items, !FromStriped, true>().Load(exchanged, out);
  }
  template <class Out> __device__ void StripedToBlocked(const T (&in)[Items], Out (&out)[Items]) { __rearrange<true>(in, out); }
  template <class Out> __device__ void BlockedToStriped(const T (&in)[Items], Out (&out)[Items]) { __rearrange<false>(in, out); }
  __device__ void StripedToBlocked(T (&items)[Items]) { __rearrange<true>(items, items); }
  __device__ void BlockedToStriped(T (&items)[Items]) { __rearrange<false>(items, items); }
};

} // namespace cub
