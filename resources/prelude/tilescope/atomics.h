#pragma once

#define __TS_BIT_ATOMICS(scope, T, least, greatest)                                                                    \
  __TS_OP(atomic:and) T atomicAnd##scope(T*, T);                                                                       \
  __TS_OP(atomic:or) T atomicOr##scope(T*, T);                                                                         \
  __TS_OP(atomic:xor) T atomicXor##scope(T*, T);                                                                       \
  __TS_OP(atomic:least) T atomicMin##scope(T*, T);                                                                     \
  __TS_OP(atomic:greatest) T atomicMax##scope(T*, T);

#define __TS_INTEGER_ATOMICS(scope, T, least, greatest)                                                                \
  __TS_BIT_ATOMICS(scope, T, least, greatest)                                                                          \
  __TS_OP(atomic:add) T atomicAdd##scope(T*, T);                                                                       \
  __TS_OP(atomic_exchange) T atomicExch##scope(T*, T);                                                                 \
  __TS_OP(atomic_cas) T atomicCAS##scope(T*, T, T);

// The first try guesses zero, so that every access is atomic.
#define __TS_WRAPPING_ATOMIC(name, next)                                                                               \
  __TS_INLINE unsigned name(unsigned* at, unsigned limit) {                                                            \
    unsigned seen = 0, old;                                                                                            \
    do {                                                                                                               \
      old = seen;                                                                                                      \
      seen = atomicCAS(at, old, next);                                                                                 \
    } while (seen != old);                                                                                             \
    return old;                                                                                                        \
  }

#define __TS_ATOMICS(scope)                                                                                            \
  __TS_INTEGER_ATOMICS(scope, int, smin, smax)                                                                         \
  __TS_INTEGER_ATOMICS(scope, unsigned, umin, umax)                                                                    \
  __TS_INTEGER_ATOMICS(scope, unsigned long long, umin, umax)                                                          \
  __TS_BIT_ATOMICS(scope, long long, smin, smax)                                                                       \
  __TS_OP(atomic:fadd) float atomicAdd##scope(float*, float);                                                          \
  __TS_OP(atomic:fadd) double atomicAdd##scope(double*, double);                                                       \
  __TS_OP(atomic:fadd) float2 atomicAdd##scope(float2*, float2);                                                       \
  __TS_OP(atomic:fadd) float4 atomicAdd##scope(float4*, float4);                                                       \
  __TS_OP(atomic_exchange) float atomicExch##scope(float*, float);                                                     \
  __TS_INLINE unsigned atomicSub##scope(unsigned* at, unsigned v) { return atomicAdd(at, -v); }                        \
  __TS_INLINE int atomicSub##scope(int* at, int v) { return atomicAdd(at, -(unsigned)v); }                             \
  __TS_WRAPPING_ATOMIC(atomicInc##scope, old >= limit ? 0 : old + 1)                                                   \
  __TS_WRAPPING_ATOMIC(atomicDec##scope, old == 0 || old > limit ? limit : old - 1)

__TS_ATOMICS()
__TS_ATOMICS(_block)
__TS_ATOMICS(_system)
__TS_OP(atomic_cas) unsigned short atomicCAS(unsigned short*, unsigned short, unsigned short);

// On any number, for the libraries.
template <class T> __TS_OP(atomic_cas) T __ts_atomic_cas(T*, T, T);
template <class T> __TS_OP(atomic_exchange) T __ts_atomic_exchange(T*, T);
#define __TS_ANY_ATOMIC(combiner) template <class T> __TS_OP(atomic:combiner) T __ts_atomic_##combiner(T*, T);
__TS_ANY_ATOMIC(add)
__TS_ANY_ATOMIC(and)
__TS_ANY_ATOMIC(or)
__TS_ANY_ATOMIC(xor)
__TS_ANY_ATOMIC(smin)
__TS_ANY_ATOMIC(smax)
__TS_ANY_ATOMIC(umin)
__TS_ANY_ATOMIC(umax)
__TS_ANY_ATOMIC(fadd)
__TS_ANY_ATOMIC(fmin)
__TS_ANY_ATOMIC(fmax)

#define __TS_ATOMIC_EXTREME(Combiner, name)                                                                            \
  else if constexpr (__is_base_of(Combiner, Op) && !__is_integral(T)) return __ts_atomic_f##name(at, x);               \
  else if constexpr (__is_base_of(Combiner, Op)) return __is_signed(T) ? __ts_atomic_s##name(at, x) : __ts_atomic_u##name(at, x);
template <class Op, class T> __TS_DEVICE T __ts_atomic(T* at, T x) {
  if constexpr (__is_base_of(__ts_sum, Op)) return __is_integral(T) ? __ts_atomic_add(at, x) : __ts_atomic_fadd(at, x);
  __TS_ATOMIC_EXTREME(__ts_least, min)
  __TS_ATOMIC_EXTREME(__ts_greatest, max)
  else if constexpr (__is_base_of(__ts_and, Op)) return __ts_atomic_and(at, x);
  else if constexpr (__is_base_of(__ts_or, Op)) return __ts_atomic_or(at, x);
  else if constexpr (__is_base_of(__ts_xor, Op)) return __ts_atomic_xor(at, x);
  else static_assert(sizeof(Op) == 0, "an atomic update needs one of the library's operations");
}
