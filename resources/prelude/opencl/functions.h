// OpenCL's own functions of numbers and vectors.
#pragma once

__TS_MATHS1(cbrt) __TS_MATHS1(erf) __TS_MATHS1(erfc) __TS_MATHS1(expm1) __TS_MATHS1(lgamma) __TS_MATHS1(log1p)
__TS_MATHS1(logb) __TS_MATHS1(tgamma) __TS_MATHS2(hypot) __TS_MATHS2(remainder)
__TS_EACH1(acospi, __ts_real, T, return acos(x) / T(M_PI))
__TS_EACH1(asinpi, __ts_real, T, return asin(x) / T(M_PI))
__TS_EACH1(atanpi, __ts_real, T, return atan(x) / T(M_PI))
__TS_EACH2(atan2pi, __ts_real, T, return atan2(x, y) / T(M_PI))
__TS_EACH1(degrees, __ts_real, T, return x * T(180 / M_PI))
__TS_EACH1(radians, __ts_real, T, return x * T(M_PI / 180))
__TS_EACH2(maxmag, __ts_real, T, return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y))
__TS_EACH2(minmag, __ts_real, T, return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y))
__TS_EACH3(mad, __ts_real, T, return x * y + z)
__TS_OF2 auto pown(X a, Y b) {
  typedef __ts_real<X> T;
  return __ts_map([](T x, int n) -> T {
    // A float does not hold the last bit of a large n, which decides the sign.
    T power = pow(__ts_wide<T>(fabs(x)), __ts_wide<T>(n));
    return n % 2 != 0 ? copysign(power, x) : power;
  }, a, b);
}
__TS_OF2 auto rootn(X a, Y b) {
  typedef __ts_real<X> T;
  return __ts_map([](T x, int n) -> T {
    double root = pow(double(fabs(x)), 1.0 / n);
    return n == 0 || (x < 0 && n % 2 == 0) ? NAN : n % 2 == 0 ? root : copysign(root, double(x));
  }, a, b);
}
__TS_OF1 auto nan(X code) {
  typedef __ts_element<X> T;
  return __ts_map([](T) -> __ts_either<sizeof(T) == 8, double, __ts_either<sizeof(T) == 4, float, half>> { return NAN; }, code);
}
template <class X, class P> auto sincos(X x, P* cosine) { return *cosine = cos(x), sin(x); }
template <class X, class P> auto fract(X x, P* whole) { return *whole = floor(x), __ts_fraction(x); }
template <class X, class P> auto modf(X x, P* whole) { return *whole = trunc(x), __ts_beyond_whole(x); }
template <class X, class P> auto frexp(X x, P* power) { return *power = __ts_exponent(x), __ts_mantissa(x); }

// The approximations that cuTile lacks become the functions that they approximate.
#define __TS_APPROXIMATIONS(prefix)                                                                                    \
  __TS_FAST_FUNCTIONS(prefix)                                                                                          \
  __TS_EACH1(prefix##recip, __ts_real, T, return __ts_fast_divide(__ts_wide<T>(1), __ts_wide<T>(x)))                   \
  __TS_REAL1(prefix##cos, cos) __TS_REAL1(prefix##sin, sin) __TS_REAL1(prefix##tan, tan)                               \
  __TS_REAL1(prefix##log, log) __TS_REAL1(prefix##log2, log2) __TS_REAL1(prefix##log10, log10)                         \
  __TS_REAL1(prefix##exp10, exp10) __TS_REAL2(prefix##powr, pow)
__TS_APPROXIMATIONS(native_)
__TS_APPROXIMATIONS(half_)

// A power of two that keeps the squares of the components from overflowing or vanishing.
template <class X> auto __ts_scale(X a) {
  typedef __ts_wide<__ts_real<X>> T;
  constexpr T limit = sizeof(T) == 8 ? 0x1p500 : 0x1p60, step = sizeof(T) == 8 ? 0x1p600 : 0x1p90;
  const T largest = __ts_reduce_components(__ts_greater(), fabs(a));
  return largest > limit ? 1 / step : largest < 1 / limit ? step : 1;
}

__TS_OF1 auto fast_length(X a) { return sqrt(dot(a, a)); }
__TS_OF2 auto fast_distance(X a, Y b) { return fast_length(a - b); }
__TS_OF1 auto fast_normalize(X a) {
  auto size = fast_length(a);
  return size == 0 ? a : a / size;
}
__TS_OF1 auto length(X a) {
  auto scale = __ts_scale(a);
  return __ts_real<X>(fast_length(__ts_map([=](decltype(scale) x) { return x * scale; }, a)) / scale);
}
__TS_OF2 auto distance(X a, Y b) { return length(a - b); }
// Beside an infinite component the finite ones count as zero.
__TS_OF1 auto normalize(X a) {
  auto scale = __ts_scale(a);
  typedef decltype(scale) T;
  const bool isInfinite = __ts_reduce_components(__ts_greater(), fabs(a)) == INFINITY;
  auto near = __ts_map([=](T x) -> T { return !isInfinite ? x * scale : fabs(x) == INFINITY ? copysign(T(1), x) : 0 * x; }, a);
  return __ts_map([](T x) -> __ts_real<X> { return x; }, fast_normalize(near));
}

__TS_EACH1(abs, __ts_number, __ts_unsigned<T>,
  static_assert(__is_integral(T), "abs takes integers; use fabs for floats");
  return x < 0 ? -__ts_unsigned<T>(x) : __ts_unsigned<T>(x))
__TS_EACH2(abs_diff, __ts_number, __ts_unsigned<T>, return __ts_difference(x, y))
__TS_EACH2(add_sat, __ts_number, T, return __ts_add_saturated(x, y))
__TS_EACH2(sub_sat, __ts_number, T, return __ts_subtract_saturated(x, y))
__TS_EACH2(mul_hi, __ts_number, T, return __ts_high_product(x, y))
__TS_EACH3(mad_hi, __ts_number, T, return __ts_unsigned<T>(__ts_high_product(x, y)) + z)
__TS_EACH3(mad_sat, __ts_number, T, return __ts_add_product_saturated(x, y, z))
__TS_OF2 auto upsample(X high, Y low) {
  typedef __ts_element<X> T;
  typedef __ts_unsigned<T[2]> Bits;
  typedef __ts_either<__is_signed(T), __ts_signed<Bits>, Bits> Result;
  return __ts_map([](T x, __ts_unsigned<T> y) -> Result { return Bits(x) << 8 * sizeof(T) | y; }, high, low);
}

// A test gives 1 for a scalar, and all bits for a component.
template <class T, int Size> using __ts_truth = __ts_either<Size == 1, int, __ts_signed<T>>;
#define __TS_TEST1(name, test)                                                                                         \
  __TS_EACH1(name, __ts_real, auto, return __ts_truth<T, __ts_size<X>()>(!(test) ? 0 : __ts_size<X>() == 1 ? 1 : -1))
#define __TS_TEST2(name, test)                                                                                         \
  __TS_EACH2(name, __ts_real, auto, return __ts_truth<T, __ts_size<X, Y>()>(!(test) ? 0 : __ts_size<X, Y>() == 1 ? 1 : -1))
__TS_TEST1(isnan, x != x)
__TS_TEST1(isinf, fabs(x) == INFINITY)
__TS_TEST1(isfinite, fabs(x) < INFINITY)
__TS_TEST1(isnormal, fabs(x) < INFINITY && fabs(x) >= (sizeof(T) == 8 ? T(DBL_MIN) : sizeof(T) == 4 ? T(FLT_MIN) : T(HALF_MIN)))
__TS_TEST1(signbit, __builtin_bit_cast(__ts_signed<T>, x) < 0)
__TS_TEST2(isequal, x == y) __TS_TEST2(isnotequal, x != y) __TS_TEST2(islessgreater, x < y || x > y)
__TS_TEST2(isgreater, x > y) __TS_TEST2(isgreaterequal, x >= y) __TS_TEST2(isless, x < y) __TS_TEST2(islessequal, x <= y)
__TS_TEST2(isordered, x == x && y == y) __TS_TEST2(isunordered, x != x || y != y)

// These read the highest bit of each component. A comparison of scalars, which is a bool here, has none.
template <class T> bool __ts_highest_bit(T x) { return __ts_signed<T>(x) < 0; }
__TS_OF1 int any(X a) { return __ts_highest_bit(__ts_reduce_components(__ts_or(), a)); }
__TS_OF1 int all(X a) { return __ts_highest_bit(__ts_reduce_components(__ts_and(), a)); }
__TS_OF3 auto select(X a, Y b, Z c) {
  typedef __ts_number<X, Y> T;
  typedef __ts_element<Z> Test;
  return __ts_map([](T x, T y, Test z) -> T { return (__ts_size<Z>() == 1 ? z != 0 : __ts_highest_bit(z)) ? y : x; }, a, b, c);
}
__TS_EACH3(bitselect, __ts_number, T,
  typedef __ts_unsigned<T> Bits;
  Bits mask = __builtin_bit_cast(Bits, z);
  return __builtin_bit_cast(T, Bits((__builtin_bit_cast(Bits, x) & ~mask) | (__builtin_bit_cast(Bits, y) & mask))))

template <class V, int... I> auto __ts_component(V v, uint place, __ts_sequence<int, I...>) {
  __ts_element<V> found = v[0];
  ((found = place % sizeof...(I) == I ? v[I] : found), ...);
  return found;
}
template <class V, class Places> auto shuffle(V v, Places places) {
  return __ts_map([=](uint place) { return __ts_component(v, place, __ts_up_to<__ts_size<V>()>()); }, places);
}
template <class V, class Places> auto shuffle2(V first, V second, Places places) {
  return __ts_map([=](uint place) { return shuffle((place & __ts_size<V>()) != 0 ? second : first, place); }, places);
}
#define vec_step(x) int(sizeof(x) / sizeof(__ts_element<__ts_plain<__typeof__(x)>>))
