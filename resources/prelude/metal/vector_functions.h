// Metal's own functions of numbers and vectors, in namespace metal.
#pragma once

__TS_EACH1(abs, __ts_number, T,
  if constexpr (__is_signed(T)) return __ts_cuda::abs(__ts_wide<T>(x));
  else return x)
__TS_EACH2(divide, __ts_real, T, return x / y)
__TS_EACH1(saturate, __ts_real, T, return clamp(x, T(0), T(1)))
__TS_EACH3(min3, __ts_number, T, return min(min(x, y), z))
__TS_EACH3(max3, __ts_number, T, return max(max(x, y), z))
__TS_EACH3(median3, __ts_number, T, return max(min(x, y), min(max(x, y), z)))
__TS_OF3 auto fmin3(X a, Y b, Z c) { return min3(a, b, c); }
__TS_OF3 auto fmax3(X a, Y b, Z c) { return max3(a, b, c); }
__TS_OF3 auto fmedian3(X a, Y b, Z c) { return median3(a, b, c); }
__TS_OF1 auto fract(X x) { return __ts_fraction(x); }
__TS_OF2 auto sincos(X x, Y& cosine) { return cosine = cos(x), sin(x); }
__TS_OF2 auto modf(X x, Y& whole) { return whole = trunc(x), __ts_beyond_whole(x); }
__TS_OF2 auto frexp(X x, Y& power) { return power = __ts_exponent(x), __ts_mantissa(x); }

__TS_OF1 auto length_squared(X a) { return dot(a, a); }
__TS_OF1 auto length(X a) { return sqrt(dot(a, a)); }
__TS_OF2 auto distance(X a, Y b) { return length(a - b); }
__TS_OF2 auto distance_squared(X a, Y b) { return length_squared(a - b); }
__TS_OF1 auto normalize(X a) { return a * rsqrt(dot(a, a)); }
__TS_OF2 auto reflect(X ray, Y normal) { return ray - 2 * dot(normal, ray) * normal; }
__TS_OF3 auto faceforward(X normal, Y ray, Z reference) { return dot(reference, ray) < 0 ? normal : -normal; }
__TS_OF3 auto refract(X ray, Y normal, Z ratio) {
  auto along = dot(normal, ray), square = decltype(along)(1 - ratio * ratio * (1 - along * along));
  return square < 0 ? 0 * normal : ratio * ray - (ratio * along + sqrt(square)) * normal;
}

__TS_EACH2(absdiff, __ts_number, __ts_unsigned<T>, return __ts_difference(x, y))
__TS_EACH2(addsat, __ts_number, T, return __ts_add_saturated(x, y))
__TS_EACH2(subsat, __ts_number, T, return __ts_subtract_saturated(x, y))
__TS_EACH2(mulhi, __ts_number, T, return __ts_high_product(x, y))
__TS_EACH3(madhi, __ts_number, T, return __ts_unsigned<T>(__ts_high_product(x, y)) + z)
__TS_EACH3(madsat, __ts_number, T, return __ts_add_product_saturated(x, y, z))
__TS_EACH1(reverse_bits, __ts_number, T,
  if constexpr (sizeof(T) == 8) return __ts_cuda::__brevll(x);
  else return __ts_cuda::__brev(x) >> (32 - 8 * sizeof(T)))
__TS_OF1 auto extract_bits(X a, uint first, uint count) {
  typedef __ts_element<X> T;
  constexpr uint width = 8 * sizeof(T);
  return __ts_map([=](T x) -> T { return count == 0 ? 0 : T(__ts_unsigned<T>(x) << (width - first - count)) >> (width - count); }, a);
}
__TS_OF2 auto insert_bits(X base, Y inserted, uint first, uint count) {
  typedef __ts_element<X> T;
  __ts_unsigned<T> mask = count == 0 ? 0 : ~0ul >> (64 - count) << first;
  return __ts_map([=](T x, __ts_unsigned<T> y) -> T { return (x & ~mask) | (y << first & mask); }, base, inserted);
}

__TS_EACH1(isnan, __ts_real, bool, return x != x)
__TS_EACH1(isinf, __ts_real, bool, return fabs(x) == INFINITY)
__TS_EACH1(isfinite, __ts_real, bool, return fabs(x) < INFINITY)
__TS_EACH1(isnormal, __ts_real, bool, return isfinite(x) && fabs(x) >= numeric_limits<T>::min())
__TS_EACH1(signbit, __ts_real, bool, return as_type<__ts_signed<T>>(x) < 0)
__TS_EACH2(isordered, __ts_real, bool, return x == x && y == y)
__TS_EACH2(isunordered, __ts_real, bool, return x != x || y != y)
__TS_OF1 bool any(X a) { return __ts_reduce_components(__ts_or(), a != 0); }
__TS_OF1 bool all(X a) { return __ts_reduce_components(__ts_and(), a != 0); }
__TS_OF3 auto select(X a, Y b, Z c) {
  typedef __ts_number<X, Y> T;
  return __ts_map([](T x, T y, bool z) -> T { return z ? y : x; }, a, b, c);
}

// Normalised numbers, packed into 32 bits.
#define __TS_PACKING(kind, Whole, N, T, least)                                                                         \
  inline uint pack_##T##_to_##kind(T##N x) {                                                                           \
    return as_type<uint>(Whole##N(rint(clamp(float##N(x), least, 1) * __ts_greatest<Whole>())));                       \
  }                                                                                                                    \
  inline T##N unpack_##kind##_to_##T(uint x) {                                                                         \
    return T##N(max(float##N(as_type<Whole##N>(x)) / __ts_greatest<Whole>(), least));                                  \
  }
#define __TS_PACKINGS(T)                                                                                               \
  __TS_PACKING(unorm4x8, uchar, 4, T, 0) __TS_PACKING(snorm4x8, char, 4, T, -1)                                        \
  __TS_PACKING(unorm2x16, ushort, 2, T, 0) __TS_PACKING(snorm2x16, short, 2, T, -1)
__TS_PACKINGS(float)
__TS_PACKINGS(half)

// The approximations that cuTile lacks become the functions that they approximate.
#define __TS_PRECISE_FUNCTIONS(F)                                                                                      \
  F(abs) F(acos) F(acosh) F(asin) F(asinh) F(atan) F(atan2) F(atanh) F(ceil) F(clamp) F(copysign) F(cos) F(cosh)       \
  F(cospi) F(distance) F(exp10) F(fabs) F(fdim) F(floor) F(fma) F(fmax) F(fmax3) F(fmedian3)                           \
  F(fmin) F(fmin3) F(fmod) F(fract) F(frexp) F(ilogb) F(ldexp) F(length) F(log) F(log10) F(log2) F(max) F(max3)        \
  F(median3) F(min) F(min3) F(modf) F(nextafter) F(normalize) F(pow) F(powr) F(rint) F(round) F(saturate)              \
  F(sin) F(sincos) F(sinh) F(sinpi) F(tan) F(tanh) F(tanpi) F(trunc)
#define __TS_FLOAT_FUNCTIONS(F) __TS_PRECISE_FUNCTIONS(F) F(divide) F(exp) F(exp2) F(rsqrt) F(sqrt)
#define __TS_USING(name) using metal::name;
namespace fast { __TS_PRECISE_FUNCTIONS(__TS_USING) __TS_FAST_FUNCTIONS() }
namespace precise { __TS_FLOAT_FUNCTIONS(__TS_USING) }

// The compiler's builtins behind these functions, with which libraries add overloads for their own types.
#define __METAL_FAST_MATH__ 0
#define __METAL_PRECISE_MATH__ 0
#define __METAL_MAYBE_FAST_MATH__ 0
#define __TS_BUILTIN(name)                                                                                             \
  template <class T> auto __metal_##name(T x, int = 0) { return name(x); }                                             \
  template <class T> auto __metal_##name(T x, T y, int = 0) { return name(x, y); }                                     \
  template <class T> auto __metal_##name(T x, T y, T z, int = 0) { return name(x, y, z); }
__TS_FLOAT_FUNCTIONS(__TS_BUILTIN)
