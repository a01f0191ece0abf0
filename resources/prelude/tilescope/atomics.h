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
