// Maths functions that few kernels use, written for brevity. The float ones work in double.
#pragma once

#define __TS_VIA_DOUBLE1(name)                                                                                         \
  __TS_PURE float name##f(float x) { return name(double(x)); }                                                         \
  __TS_INLINE float name(float x) { return name##f(x); }                                                               \
  __TS_PROMOTE1(name)

// The x with erf(x) = near and erfc(x) = far, by Halley's steps from a rough guess. Each is exact where it is small.
__TS_PURE double __inverse_error_step(double x, double near, double far) {
  const double change = (near < 0.5 ? near - erf(x) : erfc(x) - far) / (M_2_SQRTPI * exp(-x * x));
  return x + change / (1 - x * change);
}
__TS_PURE double __inverse_error(double near, double far) {
  const double t = sqrt(2 * (M_LN2 - log(far)));
  double x = near < 0.1 ? near / M_2_SQRTPI : (t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t))) * M_SQRT1_2;
  x = __inverse_error_step(__inverse_error_step(__inverse_error_step(x, near, far), near, far), near, far);
  return far == 0 ? HUGE_VAL : far > 0 ? x : NAN;
}
__TS_PURE double erfinv(double x) { return copysign(__inverse_error(fabs(x), 1 - fabs(x)), x); }
__TS_PURE double erfcinv(double x) { return copysign(__inverse_error(fabs(1 - x), x > 1 ? 2 - x : x), 1 - x); }
__TS_PURE double normcdfinv(double x) { return 0 - M_SQRT2 * erfcinv(2 * x); }
__TS_PURE double erfcx(double x) {
  const double z = fabs(x), high = floor(z * 128) / 128, q = -0.5 / (z * z);
  const double series = __ts_polynomial(q, 1.0, 1.0, 3.0, 15.0, 105.0, 945.0, 10395.0, 135135.0);
  const double right = z > 27 ? series * (M_2_SQRTPI / 2) / z : (1 + __ts_erfc_scaled((z - 3) / (z + 3))) / (1 + 2 * z);
  return x < -27 ? HUGE_VAL : x < 0 ? 2 * exp(high * high) * exp((z - high) * (z + high)) - right : right;
}
__TS_VIA_DOUBLE1(erfinv)
__TS_VIA_DOUBLE1(erfcinv)
__TS_VIA_DOUBLE1(normcdfinv)
__TS_VIA_DOUBLE1(erfcx)

// log |Gamma(x)| by Stirling's series at 8 or more, and by reflection below zero. It is good enough for floats only.
__TS_PURE double __log_gamma(double x) {
  const double y = x < 0 ? 1 - x : x, z = y < 8 ? y + 8 : y;
  const double steps = y < 8 ? y * (y + 1) * (y + 2) * (y + 3) * (y + 4) * (y + 5) * (y + 6) * (y + 7) : 1;
  const double series = __ts_polynomial(1 / (z * z), 1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360, 1.0 / 156);
  const double right = (z - 0.5) * log(z) - z + series / z + log(sqrt(2 * M_PI) / steps);
  return isinf(x) ? HUGE_VAL : x == 1 || x == 2 ? 0 : x < 0 ? log(M_PI / fabs(sinpi(x))) - right : fabs(x) == 0 ? HUGE_VAL : right;
}
__TS_PURE float lgammaf(float x) { return __log_gamma(x); }
__TS_PURE float tgammaf(float x) { return x < 0 && x == floor(x) ? NAN : copysign(exp(__log_gamma(x)), x < 0 ? sinpi(double(x)) : x); }
__TS_INLINE float lgamma(float x) { return lgammaf(x); }
__TS_INLINE float tgamma(float x) { return tgammaf(x); }
#define __TS_FLOAT_ONLY                                                                                                \
  __TS_REFUSE("this maths function is supported for float only",                                                       \
              "Use the float version, or define the function yourself.")
__TS_FLOAT_ONLY double lgamma(double);
__TS_FLOAT_ONLY double tgamma(double);
__TS_PROMOTE1(lgamma)
__TS_PROMOTE1(tgamma)

__TS_UNARY(rcbrt, return 1 / cbrt(x);)
__TS_BINARY(rhypot, return 1 / hypot(x, y);)
#define __TS_NORMS(f, T)                                                                                               \
  __TS_INLINE T norm3d##f(T x, T y, T z) { return hypot(hypot(x, y), z); }                                             \
  __TS_INLINE T norm4d##f(T x, T y, T z, T w) { return hypot(hypot(x, y), hypot(z, w)); }                              \
  __TS_INLINE T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); }                                           \
  __TS_INLINE T rnorm4d##f(T x, T y, T z, T w) { return 1 / norm4d##f(x, y, z, w); }
__TS_NORMS(f, float)
__TS_NORMS(, double)

// The rest after an even multiple of y tells to which side a tie goes.
__TS_BINARY(remainder,
  T size = fabs(y), even = fmod(fabs(x), 2 * size), rest = even >= size ? even - size : even;
  rest = rest > size - rest || (rest == size - rest && even >= size) ? rest - size : rest;
  return signbit(x) ? -rest : rest;)
#define __TS_NEXT(f, T, toBits, fromBits)                                                                              \
  __TS_PURE T nextafter##f(T x, T y) {                                                                                 \
    if (x != x || y != y || x == y) return x == y ? y : x + y;                                                         \
    return x == 0 ? copysign(fromBits(1), y) : fromBits(toBits(x) + ((x < y) == (x > 0) ? 1 : -1));                    \
  }
__TS_NEXT(f, float, __float_as_int, __int_as_float)
__TS_NEXT(, double, __double_as_longlong, __longlong_as_double)
__TS_INLINE float nextafter(float x, float y) { return nextafterf(x, y); }
__TS_PROMOTE2(nextafter)
__TS_UNARY(logb,
  int exponent;
  frexp(x, &exponent);
  return x == 0 ? -T(INFINITY) : isfinite(x) ? exponent - 1 : fabs(x);)
__TS_INLINE int ilogb(double x) { return x != x ? INT_MIN : int(logb(x)); }
__TS_INLINE int ilogbf(float x) { return ilogb(x); }

__TS_BOTH constexpr float nanf(const char*) { return NAN; }
__TS_BOTH constexpr double nan(const char*) { return NAN; }
namespace std { using ::nan, ::nanf; }

#define __TS_UNWRITTEN                                                                                                 \
  __TS_REFUSE("this maths function is not supported", "Define it yourself, as a __device__ function.")
#define __TS_RARE(name)                                                                                                \
  template <class T, class... More> __TS_UNWRITTEN T name(T, More...);                                                 \
  template <class... Arguments> __TS_UNWRITTEN float name##f(Arguments...);
__TS_RARE(remquo)
__TS_RARE(cyl_bessel_i0)
__TS_RARE(cyl_bessel_i1)
