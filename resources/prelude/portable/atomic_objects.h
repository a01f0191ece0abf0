// The atomics of C11 and C++11, as OpenCL 2 and Metal have them. Included once, where their names belong.
#pragma once

enum memory_order { memory_order_relaxed, memory_order_acquire = 2, memory_order_release, memory_order_acq_rel, memory_order_seq_cst };

template <class T> struct __ts_atomic { T __value; };
typedef __ts_atomic<int> atomic_int;
typedef __ts_atomic<uint> atomic_uint;
typedef __ts_atomic<long> atomic_long;
typedef __ts_atomic<ulong> atomic_ulong;
typedef __ts_atomic<float> atomic_float;

// The overload for an order that is known to be relaxed has no fence.
#define __TS_RELAXED(order) __attribute__((enable_if(order == memory_order_relaxed, "")))
#define __TS_ORDERED(Result, name, parameters, ...)                                                                    \
  template <class T, class... Scope>                                                                                   \
  Result name##_explicit(__TS_UNPACK parameters, memory_order order, Scope...) __TS_RELAXED(order) { __VA_ARGS__; }    \
  template <class T, class... Scope> Result name##_explicit(__TS_UNPACK parameters, memory_order, Scope...) {          \
    __ts_fence();                                                                                                      \
    __VA_ARGS__;                                                                                                       \
  }                                                                                                                    \
  template <class T> Result name parameters {                                                                          \
    __ts_fence();                                                                                                      \
    __VA_ARGS__;                                                                                                       \
  }
#define __TS_UNPACK(...) __VA_ARGS__
#define __TS_UPDATE(name, operation)                                                                                   \
  __TS_ORDERED(T, name, (volatile __ts_atomic<T>* at, __ts_if<true, T> x), return __ts_atomic_##operation(at, x))
#define __TS_COMPARE_EXCHANGE(name)                                                                                    \
  __TS_ORDERED(bool, name, (volatile __ts_atomic<T>* at, __ts_if<true, T>* expected, __ts_if<true, T> desired),        \
    typedef __ts_unsigned<T> Bits;                                                                                     \
    Bits wanted = __builtin_bit_cast(Bits, *expected);                                                                 \
    Bits seen = __ts_atomic_cas(at, wanted, __builtin_bit_cast(Bits, desired));                                        \
    *expected = __builtin_bit_cast(T, seen);                                                                           \
    return seen == wanted)

__TS_UPDATE(atomic_fetch_add, add) __TS_UPDATE(atomic_fetch_sub, sub) __TS_UPDATE(atomic_exchange, exchange)
__TS_UPDATE(atomic_fetch_min, min) __TS_UPDATE(atomic_fetch_max, max)
__TS_UPDATE(atomic_fetch_and, and) __TS_UPDATE(atomic_fetch_or, or) __TS_UPDATE(atomic_fetch_xor, xor)
__TS_COMPARE_EXCHANGE(atomic_compare_exchange_weak)
__TS_COMPARE_EXCHANGE(atomic_compare_exchange_strong)
__TS_ORDERED(void, atomic_store, (volatile __ts_atomic<T>* at, __ts_if<true, T> x), __ts_atomic_exchange(at, x))
__TS_ORDERED(T, atomic_load, (const volatile __ts_atomic<T>* at),
  return __builtin_bit_cast(T, __ts_atomic_or((volatile void*)at, __ts_unsigned<T>(0))))
