// Atomics on any number, for the libraries and for PTX.
#pragma once

template <class T> __TS_OP(atomic_cas) T __ts_atomic_cas(T*, T, T);
template <class T> __TS_OP(atomic_exchange) T __ts_atomic_exchange(T*, T);
#define __TS_COMBINING_ATOMIC(combiner) template <class T> __TS_OP(atomic:combiner) T __ts_atomic_##combiner(T*, T);
__TS_COMBINING_ATOMIC(add)
__TS_COMBINING_ATOMIC(and)
__TS_COMBINING_ATOMIC(or)
__TS_COMBINING_ATOMIC(xor)
__TS_COMBINING_ATOMIC(smin)
__TS_COMBINING_ATOMIC(smax)
__TS_COMBINING_ATOMIC(umin)
__TS_COMBINING_ATOMIC(umax)
__TS_COMBINING_ATOMIC(fadd)
__TS_COMBINING_ATOMIC(fmin)
__TS_COMBINING_ATOMIC(fmax)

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
  else static_assert(sizeof(Op) == 0, "an atomic update must use one of the library's own operators");
}
