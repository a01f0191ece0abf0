// The little of C++'s library that kernels use. Any standard header may include any other, so it is always there.
#pragma once

namespace std {

template <class T> __TS_BOTH constexpr remove_reference_t<T>&& move(T&& x) { return static_cast<remove_reference_t<T>&&>(x); }
template <class T> __TS_BOTH constexpr T&& forward(remove_reference_t<T>& x) { return static_cast<T&&>(x); }
template <class T> __TS_BOTH constexpr void swap(T& a, T& b) { T old = a; a = b; b = old; }

// These return values, where the standard's return references, which would point to one of two objects.
template <class T> __TS_BOTH constexpr T min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> __TS_BOTH constexpr T max(const T& a, const T& b) { return a < b ? b : a; }
template <class T> __TS_BOTH constexpr T clamp(const T& x, const T& low, const T& high) { return x < low ? low : high < x ? high : x; }

template <class A, class B> struct pair {
  typedef A first_type;
  typedef B second_type;
  A first;
  B second;

  __TS_BOTH constexpr pair() : first(), second() {}
  __TS_BOTH constexpr pair(const A& a, const B& b) : first(a), second(b) {}
  template <class C, class D> __TS_BOTH constexpr pair(const pair<C, D>& other) : first(other.first), second(other.second) {}
  __TS_BOTH constexpr bool operator==(const pair& other) const { return first == other.first && second == other.second; }
  __TS_BOTH constexpr bool operator<(const pair& other) const { return first < other.first || (!(other.first < first) && second < other.second); }
  __TS_BOTH constexpr bool operator>(const pair& other) const { return other < *this; }
};
template <class A, class B> __TS_BOTH constexpr pair<A, B> make_pair(A a, B b) { return {a, b}; }

template <class T = void> struct plus : __ts_typed<__ts_sum, T> {};
template <class T = void> struct bit_and : __ts_typed<__ts_and, T> {};
template <class T = void> struct bit_or : __ts_typed<__ts_or, T> {};
template <class T = void> struct bit_xor : __ts_typed<__ts_xor, T> {};
#define __TS_FUNCTOR(name, Result, symbol)                                                                             \
  template <class T = void> struct name {                                                                              \
    __TS_BOTH constexpr Result operator()(const T& a, const T& b) const { return a symbol b; }                         \
  };                                                                                                                   \
  template <> struct name<void> {                                                                                      \
    template <class A, class B> __TS_BOTH constexpr auto operator()(const A& a, const B& b) const { return a symbol b; } \
  };
__TS_FUNCTOR(minus, T, -)
__TS_FUNCTOR(multiplies, T, *)
__TS_FUNCTOR(divides, T, /)
__TS_FUNCTOR(less, bool, <)
__TS_FUNCTOR(greater, bool, >)
__TS_FUNCTOR(less_equal, bool, <=)
__TS_FUNCTOR(greater_equal, bool, >=)
__TS_FUNCTOR(equal_to, bool, ==)
__TS_FUNCTOR(not_equal_to, bool, !=)
__TS_FUNCTOR(logical_and, bool, &&)
__TS_FUNCTOR(logical_or, bool, ||)

enum memory_order { memory_order_relaxed, memory_order_consume, memory_order_acquire, memory_order_release, memory_order_acq_rel, memory_order_seq_cst };

// The standard library does not know fp16 and bfloat16, and gives zero for them, as for any other class.
template <class T> struct numeric_limits {
  static constexpr bool is_specialized = false, is_integer = false, is_signed = false, has_infinity = false, has_quiet_NaN = false;
  static constexpr int digits = 0;
#define __TS_NO_LIMIT(name) __TS_BOTH static constexpr T name() { return T(); }
  __TS_NO_LIMIT(min) __TS_NO_LIMIT(max) __TS_NO_LIMIT(lowest) __TS_NO_LIMIT(epsilon) __TS_NO_LIMIT(denorm_min)
  __TS_NO_LIMIT(infinity) __TS_NO_LIMIT(quiet_NaN)
};

template <class T> requires(__is_arithmetic(T)) struct numeric_limits<T> {
  static constexpr bool is_specialized = true, is_integer = __is_integral(T), is_exact = is_integer, is_signed = __is_signed(T);
  static constexpr bool has_infinity = !is_integer, has_quiet_NaN = !is_integer, is_iec559 = !is_integer;
  static constexpr int radix = 2;
  static constexpr int digits = __is_same(const T, const bool) ? 1 : is_integer ? 8 * sizeof(T) - is_signed : sizeof(T) == 4 ? 24 : 53;
  static constexpr int max_exponent = is_integer ? 0 : sizeof(T) == 4 ? 128 : 1024, min_exponent = is_integer ? 0 : 3 - max_exponent;
  __TS_BOTH static constexpr T max() {
    if constexpr (is_integer) return T(~0ull >> (64 - digits));
    else return sizeof(T) == 4 ? FLT_MAX : DBL_MAX;
  }
  __TS_BOTH static constexpr T lowest() { return is_signed ? -max() - is_integer : 0; }
  __TS_BOTH static constexpr T min() { return is_integer ? lowest() : T(sizeof(T) == 4 ? FLT_MIN : DBL_MIN); }
  __TS_BOTH static constexpr T epsilon() { return is_integer ? T() : T(sizeof(T) == 4 ? FLT_EPSILON : DBL_EPSILON); }
  __TS_BOTH static constexpr T denorm_min() { return is_integer ? T() : min() * epsilon(); }
  __TS_BOTH static constexpr T infinity() { return is_integer ? T() : T(INFINITY); }
  __TS_BOTH static constexpr T quiet_NaN() { return is_integer ? T() : T(NAN); }
};

template <class T, class Raw, int FractionBits, unsigned short Infinite> struct __ts_narrow_limits {
  static constexpr bool is_specialized = true, is_integer = false, is_signed = true, has_infinity = true, has_quiet_NaN = true;
  static constexpr int digits = FractionBits + 1;
  __TS_BOTH static T max() { return T(Raw{Infinite - 1}); }
  __TS_BOTH static T lowest() { return -max(); }
  __TS_BOTH static T min() { return T(Raw{1 << FractionBits}); }
  __TS_BOTH static T epsilon() { return 1.0f / (1 << FractionBits); }
  __TS_BOTH static T denorm_min() { return T(Raw{1}); }
  __TS_BOTH static T infinity() { return T(Raw{Infinite}); }
  __TS_BOTH static T quiet_NaN() { return T(Raw{0x7fff}); }
};
typedef __ts_narrow_limits<__half, __half_raw, 10, 0x7c00> __ts_half_limits;
typedef __ts_narrow_limits<__nv_bfloat16, __nv_bfloat16_raw, 7, 0x7f80> __ts_bfloat16_limits;

} // namespace std
