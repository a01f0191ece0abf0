// The little of C++'s library that kernels use. Any standard header may include any other, so it is always there.
#pragma once

namespace std {

// These return values, where the standard's return references: a reference chosen at run time cannot be converted.
template <class T> __TS_BOTH constexpr T min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> __TS_BOTH constexpr T max(const T& a, const T& b) { return a < b ? b : a; }
template <class T> __TS_BOTH constexpr T clamp(const T& x, const T& low, const T& high) { return x < low ? low : high < x ? high : x; }
template <class T> __TS_BOTH constexpr void swap(T& a, T& b) { T old = a; a = b; b = old; }

template <class T> struct numeric_limits {
  static_assert(__is_arithmetic(T), "std::numeric_limits is supported for C's own types only");
  static constexpr bool is_integer = __is_integral(T), is_signed = __is_signed(T), has_infinity = !is_integer;
  __TS_BOTH static constexpr T max() {
    if constexpr (is_integer) return T(~0ull >> (64 - 8 * sizeof(T) + is_signed));
    else return sizeof(T) == 4 ? FLT_MAX : DBL_MAX;
  }
  __TS_BOTH static constexpr T lowest() { return is_signed ? -max() - is_integer : 0; }
  __TS_BOTH static constexpr T min() { return is_integer ? lowest() : T(sizeof(T) == 4 ? FLT_MIN : DBL_MIN); }
  __TS_BOTH static constexpr T epsilon() { return T(sizeof(T) == 4 ? FLT_EPSILON : DBL_EPSILON); }
  __TS_BOTH static constexpr T infinity() { return is_integer ? T() : T(INFINITY); }
  __TS_BOTH static constexpr T quiet_NaN() { return is_integer ? T() : T(NAN); }
};

template <class T, T v> struct integral_constant {
  static constexpr T value = v;
  __TS_BOTH constexpr operator T() const { return v; }
};
template <bool v> using bool_constant = integral_constant<bool, v>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;
template <class A, class B> struct is_same : bool_constant<__is_same(A, B)> {};
template <class T> struct is_integral : bool_constant<__is_integral(T)> {};
template <class T> struct is_floating_point : bool_constant<__is_floating_point(T)> {};
template <class A, class B> constexpr bool is_same_v = __is_same(A, B);
template <class T> constexpr bool is_integral_v = __is_integral(T);
template <class T> constexpr bool is_floating_point_v = __is_floating_point(T);
template <bool c, class T = void> struct enable_if : __ts_enable<c, T> {};
template <bool c, class T = void> using enable_if_t = typename __ts_enable<c, T>::type;
template <bool c, class A, class B> struct conditional { typedef A type; };
template <class A, class B> struct conditional<false, A, B> { typedef B type; };
template <bool c, class A, class B> using conditional_t = typename conditional<c, A, B>::type;

} // namespace std
