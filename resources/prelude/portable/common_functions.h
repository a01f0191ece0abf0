// The functions of numbers and vectors that OpenCL and Metal share. Included once, where their names belong.
#pragma once

// An integer is taken as a float. Narrow floats compute as floats, and round once.
template <class... A> using __ts_real = __ts_either<__is_floating_point(__ts_number<A...>), __ts_number<A...>, float>;
template <class T> using __ts_wide = __ts_either<(sizeof(T) < 4), __ts_either<__is_integral(T), int, float>, T>;

#define __TS_REAL1(name, as) __TS_EACH1(name, __ts_real, T, return __ts_cuda::as(__ts_wide<T>(x)))
#define __TS_REAL2(name, as) __TS_EACH2(name, __ts_real, T, return __ts_cuda::as(__ts_wide<T>(x), __ts_wide<T>(y)))
#define __TS_MATHS1(name) __TS_REAL1(name, name)
#define __TS_MATHS2(name) __TS_REAL2(name, name)

// Approximations for OpenCL's `native_` functions and Metal's `fast::` ones, which may both flush subnormals.
#define __TS_FAST(name, opcode)                                                                                        \
  __TS_OP(ftz:opcode) float __ts_fast_##name(float);                                                                   \
  __TS_OP(opcode) double __ts_fast_##name(double);
__TS_FAST(exp, exp) __TS_FAST(exp2, exp2) __TS_FAST(sqrt, sqrt) __TS_FAST(rsqrt, rsqrt)
#undef __TS_FAST
__TS_OP(ftz:fdiv) float __ts_fast_divide(float, float);
__TS_OP(fdiv) double __ts_fast_divide(double, double);
#define __TS_FAST1(name, as) __TS_EACH1(name, __ts_real, T, return __ts_fast_##as(__ts_wide<T>(x)))
#define __TS_FAST_FUNCTIONS(prefix)                                                                                    \
  __TS_FAST1(prefix##exp, exp) __TS_FAST1(prefix##exp2, exp2)                                                          \
  __TS_FAST1(prefix##sqrt, sqrt) __TS_FAST1(prefix##rsqrt, rsqrt)                                                      \
  __TS_EACH2(prefix##divide, __ts_real, T, return __ts_fast_divide(__ts_wide<T>(x), __ts_wide<T>(y)))

__TS_MATHS1(acos) __TS_MATHS1(acosh) __TS_MATHS1(asin) __TS_MATHS1(asinh) __TS_MATHS1(atan) __TS_MATHS1(atanh)
__TS_MATHS1(ceil) __TS_MATHS1(cos) __TS_MATHS1(cosh) __TS_MATHS1(cospi) __TS_MATHS1(exp) __TS_MATHS1(exp2)
__TS_MATHS1(exp10) __TS_MATHS1(fabs) __TS_MATHS1(floor) __TS_MATHS1(log) __TS_MATHS1(log2) __TS_MATHS1(log10)
__TS_MATHS1(rint) __TS_MATHS1(round) __TS_MATHS1(rsqrt) __TS_MATHS1(sin) __TS_MATHS1(sinh) __TS_MATHS1(sinpi)
__TS_MATHS1(sqrt) __TS_MATHS1(tan) __TS_MATHS1(tanh) __TS_MATHS1(trunc)
__TS_MATHS2(atan2) __TS_MATHS2(copysign) __TS_MATHS2(fdim) __TS_MATHS2(fmax) __TS_MATHS2(fmin) __TS_MATHS2(fmod)
__TS_MATHS2(nextafter) __TS_MATHS2(pow)
__TS_EACH2(powr, __ts_real, T,
  bool isIndefinite = !(x >= 0) || y != y || (y == 0 && (x == 0 || x == INFINITY)) || (x == 1 && fabs(y) == INFINITY);
  return isIndefinite ? T(NAN) : T(pow(fabs(x), y)))
__TS_EACH3(fma, __ts_real, T, return __ts_cuda::fma(__ts_wide<T>(x), __ts_wide<T>(y), __ts_wide<T>(z)))
__TS_EACH1(tanpi, __ts_real, T, return __ts_cuda::sinpi(__ts_wide<T>(x)) / __ts_cuda::cospi(__ts_wide<T>(x)))
__TS_EACH1(ilogb, __ts_real, int, return __ts_cuda::ilogb(__ts_wide<T>(x)))
__TS_OF2 auto ldexp(X a, Y b) {
  typedef __ts_real<X> T;
  return __ts_map([](T x, int n) -> T { return __ts_cuda::ldexp(__ts_wide<T>(x), n); }, a, b);
}

// The parts of the functions that have two results. A fraction stays below 1.
__TS_EACH1(__ts_fraction, __ts_real, T,
  T below = sizeof(T) == 8 ? T(1 - 0x1p-53) : sizeof(T) == 4 ? T(0x1.fffffep-1f) : T(1) - T(0x1p-11f);
  return x != x ? x : __ts_cuda::isinf(__ts_wide<T>(x)) ? copysign(T(0), x) : fmin(T(x - floor(x)), below))
__TS_EACH1(__ts_beyond_whole, __ts_real, T, __ts_wide<T> whole; return __ts_cuda::modf(__ts_wide<T>(x), &whole))
__TS_EACH1(__ts_mantissa, __ts_real, T, int power; return __ts_cuda::frexp(__ts_wide<T>(x), &power))
__TS_EACH1(__ts_exponent, __ts_real, int, int power; __ts_cuda::frexp(__ts_wide<T>(x), &power); return power)

__TS_EACH2(min, __ts_number, T, return __ts_cuda::min(__ts_wide<T>(x), __ts_wide<T>(y)))
__TS_EACH2(max, __ts_number, T, return __ts_cuda::max(__ts_wide<T>(x), __ts_wide<T>(y)))
__TS_EACH3(clamp, __ts_number, T, return min(max(x, y), z))
__TS_EACH3(mix, __ts_real, T, return x + (y - x) * z)
__TS_EACH2(step, __ts_real, T, return y < x ? T(0) : T(1))
__TS_EACH3(smoothstep, __ts_real, T, T t = clamp(T((z - x) / (y - x)), T(0), T(1)); return t * t * (3 - 2 * t))
__TS_EACH1(sign, __ts_real, T, return x > 0 ? T(1) : x < 0 ? T(-1) : x == 0 ? x : T(0))

struct __ts_plus { template <class T> T operator()(T x, T y) const { return x + y; } };
struct __ts_times { template <class T> T operator()(T x, T y) const { return x * y; } };
struct __ts_lesser { template <class T> T operator()(T x, T y) const { return min(x, y); } };
struct __ts_greater { template <class T> T operator()(T x, T y) const { return max(x, y); } };
struct __ts_and { template <class T> T operator()(T x, T y) const { return x & y; } };
struct __ts_or { template <class T> T operator()(T x, T y) const { return x | y; } };
struct __ts_xor { template <class T> T operator()(T x, T y) const { return x ^ y; } };

__TS_OF2 auto dot(X a, Y b) { return __ts_reduce_components(__ts_plus(), a * b); }
__TS_OF2 auto cross(X a, Y b) {
  decltype(a * b) result(0);
  result.x = a.y * b.z - a.z * b.y;
  result.y = a.z * b.x - a.x * b.z;
  result.z = a.x * b.y - a.y * b.x;
  return result;
}

// Integers. The helpers work on one component.
template <class T> T __ts_add_saturated(T x, T y) {
  T sum = T(__ts_unsigned<T>(x) + __ts_unsigned<T>(y));
  if constexpr (__is_signed(T)) return ((sum ^ x) & (sum ^ y)) >= 0 ? sum : x < 0 ? __ts_least<T>() : __ts_greatest<T>();
  else return sum < x ? __ts_greatest<T>() : sum;
}
template <class T> T __ts_subtract_saturated(T x, T y) {
  T rest = T(__ts_unsigned<T>(x) - __ts_unsigned<T>(y));
  if constexpr (__is_signed(T)) return ((x ^ y) & (rest ^ x)) >= 0 ? rest : x < 0 ? __ts_least<T>() : __ts_greatest<T>();
  else return x < y ? 0 : rest;
}
template <class T> T __ts_high_product(T x, T y) {
  if constexpr (sizeof(T) < 8) return __ts_either<__is_signed(T), long, ulong>(x) * y >> 8 * sizeof(T);
  else if constexpr (__is_signed(T)) return __ts_cuda::__mul64hi(x, y);
  else return __ts_cuda::__umul64hi(x, y);
}
template <class T> T __ts_add_product_saturated(T x, T y, T z) {
  typedef __ts_unsigned<T> U;
  U low = U(__ts_either<(sizeof(T) < 8), uint, ulong>(x) * U(y)), sum = low + U(z);
  T high = T(U(__ts_high_product(x, y)) + U(sum < low) - U(z < 0));
  return high == (T(sum) < 0 ? T(-1) : T(0)) ? T(sum) : high < 0 ? __ts_least<T>() : __ts_greatest<T>();
}
template <class T> __ts_unsigned<T> __ts_difference(T x, T y) { return __ts_unsigned<T>(max(x, y)) - min(x, y); }
template <class T> int __ts_count_ones(T x) {
  if constexpr (sizeof(T) == 8) return __ts_cuda::__popcll(x);
  else return __ts_cuda::__popc(__ts_unsigned<T>(x));
}

__TS_EACH1(popcount, __ts_number, T, return __ts_count_ones(x))
__TS_EACH1(clz, __ts_number, T,
  if constexpr (sizeof(T) == 8) return __ts_cuda::__clzll(x);
  else return __ts_cuda::__clz(__ts_unsigned<T>(x)) - int(32 - 8 * sizeof(T)))
__TS_EACH1(ctz, __ts_number, T, return __ts_count_ones(T(~x & (__ts_unsigned<T>(x) - 1))))
__TS_EACH2(hadd, __ts_number, T, return (x >> 1) + (y >> 1) + (x & y & 1))
__TS_EACH2(rhadd, __ts_number, T, return (x >> 1) + (y >> 1) + ((x | y) & 1))
__TS_EACH2(rotate, __ts_number, T,
  constexpr uint last = 8 * sizeof(T) - 1;
  __ts_unsigned<T> bits = x;
  return bits << (y & last) | bits >> (-uint(y) & last))
// Beyond 24 bits the result is the implementation's.
__TS_EACH2(mul24, __ts_promoted, T, return x * y)
__TS_EACH3(mad24, __ts_promoted, T, return x * y + z)
