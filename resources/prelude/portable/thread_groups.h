// Positions, barriers, atomics, and functions across the 32 threads of a sub-group or SIMD-group.
#pragma once

struct __ts_position { uint x, y, z; };
extern const __attribute__((annotate("variable:threadIdx"))) __ts_position __ts_thread;
extern const __attribute__((annotate("variable:blockIdx"))) __ts_position __ts_block;
extern const __attribute__((annotate("variable:blockDim"))) __ts_position __ts_block_size;
extern const __attribute__((annotate("variable:gridDim"))) __ts_position __ts_grid_size;

inline uint __ts_rank() { return (__ts_thread.z * __ts_block_size.y + __ts_thread.y) * __ts_block_size.x + __ts_thread.x; }
inline uint __ts_threads() { return __ts_block_size.x * __ts_block_size.y * __ts_block_size.z; }
inline uint __ts_lane() { return __ts_rank() % 32; }
inline uint __ts_warp() { return __ts_rank() / 32; }
inline uint __ts_warps() { return (__ts_threads() + 31) / 32; }

__TS_OP(barrier) void __ts_barrier();
__TS_OP(barrier_count) int __ts_barrier_count(bool);
__TS_OP(fence) void __ts_fence();
__TS_OP(warp_barrier) void __ts_warp_barrier(uint mask);
__TS_OP(active_mask) uint __ts_active();
__TS_OP(ballot) uint __ts_ballot(uint mask, bool);
template <class T> __TS_OP(shuffle_index) T __ts_shuffle_index(uint mask, T, uint, int width = 32);
template <class T> __TS_OP(shuffle_up) T __ts_shuffle_up(uint mask, T, uint, int width = 32);
template <class T> __TS_OP(shuffle_down) T __ts_shuffle_down(uint mask, T, uint, int width = 32);
template <class T> __TS_OP(shuffle_xor) T __ts_shuffle_xor(uint mask, T, uint, int width = 32);

inline uint __ts_first_of(uint mask) { return __ts_cuda::__ffs(mask) - 1; }

// Only the threads that are active take part. Where that is all of them, the first branch alone is left.
template <class T, class Combine> T __ts_warp_reduce(T x, Combine combine) {
  uint active = __ts_active();
  if (active == ~0u) {
    for (int distance = 16; distance > 0; distance /= 2) x = combine(x, __ts_shuffle_xor(active, x, distance));
    return x;
  }
  T total = __ts_shuffle_index(active, x, __ts_first_of(active));
  for (uint rest = active & (active - 1); rest != 0; rest &= rest - 1)
    total = combine(total, __ts_shuffle_index(active, x, __ts_first_of(rest)));
  return total;
}

template <bool IsInclusive, class T, class Combine> T __ts_warp_scan(T x, Combine combine, T identity) {
  uint active = __ts_active(), lane = __ts_lane();
  if (active == ~0u) {
    for (uint distance = 1; distance < 32; distance *= 2) {
      T before = __ts_shuffle_up(active, x, distance);
      if (lane >= distance) x = combine(before, x);
    }
    if constexpr (IsInclusive) return x;
    T before = __ts_shuffle_up(active, x, 1);
    return lane == 0 ? identity : before;
  }
  T total = identity;
  for (uint rest = active; rest != 0; rest &= rest - 1) {
    uint other = __ts_first_of(rest);
    T term = __ts_shuffle_index(active, x, other);
    if (other < lane + IsInclusive) total = combine(total, term);
  }
  return total;
}

#define __TS_ATOMIC_OP(name, opcode) template <class T> __TS_OP(opcode) T __ts_atomic_##name(volatile void*, T);
__TS_ATOMIC_OP(iadd, atomic:add) __TS_ATOMIC_OP(fadd, atomic:fadd) __TS_ATOMIC_OP(exchange, atomic_exchange)
__TS_ATOMIC_OP(and, atomic:and) __TS_ATOMIC_OP(or, atomic:or) __TS_ATOMIC_OP(xor, atomic:xor)
__TS_ATOMIC_OP(smin, atomic:smin) __TS_ATOMIC_OP(umin, atomic:umin) __TS_ATOMIC_OP(fmin, atomic:fmin)
__TS_ATOMIC_OP(smax, atomic:smax) __TS_ATOMIC_OP(umax, atomic:umax) __TS_ATOMIC_OP(fmax, atomic:fmax)
template <class T> __TS_OP(atomic_cas) T __ts_atomic_cas(volatile void*, T expected, T desired);

#define __TS_ATOMIC_BY_TYPE(name, onFloat, onSigned, onUnsigned)                                                       \
  template <class T> T __ts_atomic_##name(volatile void* at, T x) {                                                    \
    if constexpr (__is_floating_point(T)) return __ts_atomic_##onFloat(at, x);                                         \
    else if constexpr (__is_signed(T)) return __ts_atomic_##onSigned(at, x);                                           \
    else return __ts_atomic_##onUnsigned(at, x);                                                                       \
  }
__TS_ATOMIC_BY_TYPE(add, fadd, iadd, iadd)
__TS_ATOMIC_BY_TYPE(min, fmin, smin, umin)
__TS_ATOMIC_BY_TYPE(max, fmax, smax, umax)
template <class T> T __ts_atomic_sub(volatile void* at, T x) {
  if constexpr (__is_floating_point(T)) return __ts_atomic_fadd(at, -x);
  else return __ts_atomic_iadd(at, T(-__ts_unsigned<T>(x)));
}
