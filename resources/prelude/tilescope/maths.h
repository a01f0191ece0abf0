// Floating-point functions. Those without an opcode are within a few ulp, whether or not a * b + c is fused.
#pragma once

__TS_OP(bitcast) int __float_as_int(float);
__TS_OP(bitcast) unsigned __float_as_uint(float);
__TS_OP(bitcast) float __int_as_float(int);
__TS_OP(bitcast) float __uint_as_float(unsigned);
__TS_OP(bitcast) long long __double_as_longlong(double);
__TS_OP(bitcast) double __longlong_as_double(long long);
__TS_INLINE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__TS_INLINE int __double2loint(double x) { return __double_as_longlong(x); }
__TS_INLINE double __hiloint2double(int high, int low) { return __longlong_as_double(__ts_join(low, high)); }

// C++ computes in double where an argument is an integer, or the types are mixed.
#define __TS_PROMOTE1(name)                                                                                            \
  template <class T> __TS_BOTH typename __ts_enable<__is_integral(T), double>::type name(T x) { return name((double)x); } \
  namespace std { using ::name, ::name##f; }
#define __TS_PROMOTE2(name)                                                                                            \
  template <class A, class B>                                                                                          \
  __TS_BOTH typename __ts_enable<__is_arithmetic(A) && __is_arithmetic(B), double>::type name(A x, B y) {              \
    return name((double)x, (double)y);                                                                                 \
  }                                                                                                                    \
  namespace std { using ::name, ::name##f; }

#define __TS_UNARY_OP(name, opcode)                                                                                    \
  __TS_OP(opcode) float name##f(float);                                                                                \
  __TS_OP(opcode) float name(float);                                                                                   \
  __TS_OP(opcode) double name(double);                                                                                 \
  __TS_PROMOTE1(name)
#define __TS_BINARY_OP(name, opcode)                                                                                   \
  __TS_OP(opcode) float name##f(float, float);                                                                         \
  __TS_OP(opcode) float name(float, float);                                                                            \
  __TS_OP(opcode) double name(double, double);                                                                         \
  __TS_PROMOTE2(name)

__TS_UNARY_OP(fabs, fabs)
__TS_UNARY_OP(sqrt, sqrt)
__TS_UNARY_OP(rsqrt, rsqrt)
__TS_UNARY_OP(exp, exp)
__TS_UNARY_OP(exp2, exp2)
__TS_UNARY_OP(log, log)
__TS_UNARY_OP(log2, log2)
__TS_UNARY_OP(sin, sin)
__TS_UNARY_OP(cos, cos)
__TS_UNARY_OP(tan, tan)
__TS_UNARY_OP(sinh, sinh)
__TS_UNARY_OP(cosh, cosh)
__TS_UNARY_OP(tanh, tanh)
__TS_UNARY_OP(floor, floor)
__TS_UNARY_OP(ceil, ceil)
__TS_BINARY_OP(fmin, fmin)
__TS_BINARY_OP(fmax, fmax)
__TS_BINARY_OP(fmod, frem)
__TS_BINARY_OP(pow, pow)
__TS_BINARY_OP(atan2, atan2)
__TS_OP(fma) float fmaf(float, float, float);
__TS_OP(fma) float fma(float, float, float);
__TS_OP(fma) double fma(double, double, double);
template <class A, class B, class C>
__TS_BOTH typename __ts_enable<__is_arithmetic(A) && __is_arithmetic(B) && __is_arithmetic(C), double>::type fma(A x, B y, C z) {
  return fma((double)x, (double)y, (double)z);
}
__TS_OP(fabs) float abs(float);
__TS_OP(fabs) double abs(double);

#define __TS_FLOAT_EXTREME(name)                                                                                       \
  __TS_OP(f##name) float name(float, float);                                                                           \
  __TS_OP(f##name) double name(double, double);                                                                        \
  __TS_INLINE double name(float x, double y) { return name((double)x, y); }                                            \
  __TS_INLINE double name(double x, float y) { return name(x, (double)y); }
__TS_FLOAT_EXTREME(min)
__TS_FLOAT_EXTREME(max)

template <class T> __TS_BOTH bool isnan(T x) { return x != x; }
template <class T> __TS_BOTH bool isinf(T x) { return fabs(x) == INFINITY; }
template <class T> __TS_BOTH bool isfinite(T x) { return fabs(x) < INFINITY; }
__TS_INLINE bool signbit(float x) { return __float_as_int(x) < 0; }
__TS_INLINE bool signbit(double x) { return __double_as_longlong(x) < 0; }
#define __TS_CLASSES(f, T)                                                                                             \
  __TS_INLINE int __isnan##f(T x) { return isnan(x); }                                                                 \
  __TS_INLINE int __isinf##f(T x) { return isinf(x); }                                                                 \
  __TS_INLINE int __finite##f(T x) { return isfinite(x); }                                                             \
  __TS_INLINE int __signbit##f(T x) { return signbit(x); }
__TS_CLASSES(f, float)
__TS_CLASSES(, double)

// One body, over the type T, gives the float function, its C++ overload and the double function.
#define __TS_UNARY(name, ...)                                                                                          \
  __TS_PURE float name##f(float x) { typedef float T; __VA_ARGS__ }                                                    \
  __TS_PURE double name(double x) { typedef double T; __VA_ARGS__ }                                                    \
  __TS_INLINE float name(float x) { return name##f(x); }                                                               \
  __TS_PROMOTE1(name)
#define __TS_BINARY(name, ...)                                                                                         \
  __TS_PURE float name##f(float x, float y) { typedef float T; __VA_ARGS__ }                                           \
  __TS_PURE double name(double x, double y) { typedef double T; __VA_ARGS__ }                                          \
  __TS_INLINE float name(float x, float y) { return name##f(x, y); }                                                   \
  __TS_PROMOTE2(name)

__TS_BINARY(copysign, return signbit(x) == signbit(y) ? x : -x;)
__TS_BINARY(fdim, return x <= y ? 0 : x - y;)
__TS_BINARY(hypot,
  T large = fmax(fabs(x), fabs(y)), ratio = fmin(fabs(x), fabs(y)) / large;
  if (large == T(INFINITY)) return large;
  return x != x || y != y || large == 0 ? fabs(x + y) : large * sqrt(1 + ratio * ratio);)

__TS_UNARY(trunc, return x < 0 ? ceil(x) : floor(x);)
__TS_UNARY(round,
  T whole = trunc(x);
  return fabs(x - whole) >= T(0.5) ? whole + (x < 0 ? T(-1) : T(1)) : whole;)
__TS_UNARY(rint,
  T whole = trunc(x), rest = fabs(x - whole);
  bool odd = floor(whole * T(0.5)) * 2 != whole;
  return rest > T(0.5) || (rest == T(0.5) && odd) ? whole + (x < 0 ? T(-1) : T(1)) : whole;)
__TS_UNARY(nearbyint, return rint(x);)

__TS_UNARY(exp10, return pow(T(10), x);)
__TS_UNARY(log10, return log(x) * T(M_LOG10E);)
__TS_UNARY(expm1,
  if (fabs(x) < T(1e-20)) return x;
  return fabs(x) < 1 ? 2 * sinh(x * T(0.5)) * exp(x * T(0.5)) : exp(x) - 1;)
// The quotient makes up for the rounding of 1 + x.
__TS_UNARY(log1p,
  T sum = 1 + x;
  return sum == 1 || x == T(INFINITY) ? x : log(sum) * (x / (sum - 1));)
// A Newton step removes the error that the rounded exponent causes.
__TS_UNARY(cbrt,
  T root = copysign(pow(fabs(x), T(1) / 3), x);
  return x == 0 || isinf(x) ? x : root + (x / (root * root) - root) / 3;)

__TS_UNARY(atan, return atan2(x, T(1));)
__TS_UNARY(asin, return atan2(x, sqrt((1 - x) * (1 + x)));)
__TS_UNARY(acos, return atan2(sqrt((1 - x) * (1 + x)), x);)
__TS_UNARY(asinh,
  T size = fabs(x);
  return copysign(size > T(1e9) ? log(size) + T(M_LN2) : log1p(size + size * size / (1 + sqrt(1 + size * size))), x);)
__TS_UNARY(acosh,
  if (x < 1) return T(NAN);
  return x > T(1e9) ? log(x) + T(M_LN2) : log1p(x - 1 + sqrt((x - 1) * (x + 1)));)
__TS_UNARY(atanh, return copysign(T(0.5) * log1p(2 * fabs(x) / (1 - fabs(x))), x);)
// Both reduce the argument exactly before they multiply it by pi.
__TS_UNARY(sinpi,
  T turn = x - 2 * rint(x * T(0.5));
  return sin(T(M_PI) * (fabs(turn) > T(0.5) ? copysign(T(1), turn) - turn : turn));)
__TS_UNARY(cospi,
  T turn = fabs(x - 2 * rint(x * T(0.5)));
  return turn < T(0.25) ? cos(T(M_PI) * turn) : sin(T(M_PI) * (T(0.5) - turn));)

// In three steps, because 2^n itself may be out of range. Only the last one can round.
__TS_PURE double ldexp(double x, int n) {
  int total = max(min(n, 3069), -3066), last = max(min(total, 1023), -1022), middle = max(min(total - last, 1023), -1022);
  return x * __hiloint2double((total - last - middle + 1023) << 20, 0) * __hiloint2double((middle + 1023) << 20, 0) *
         __hiloint2double((last + 1023) << 20, 0);
}
__TS_PURE float ldexpf(float x, int n) { return x * __hiloint2double((max(min(n, 300), -300) + 1023) << 20, 0); }
__TS_INLINE float ldexp(float x, int n) { return ldexpf(x, n); }
__TS_INLINE float scalbnf(float x, int n) { return ldexpf(x, n); }
__TS_INLINE double scalbn(double x, int n) { return ldexp(x, n); }

// Scaling by 2^64 first gives a subnormal number an exponent of its own.
__TS_INLINE double frexp(double x, int* exponent) {
  bool isTiny = fabs(x) < DBL_MIN, isSpecial = x == 0 || !isfinite(x);
  long long bits = __double_as_longlong(isTiny ? x * 0x1p64 : x);
  *exponent = isSpecial ? 0 : (bits >> 52 & 2047) - (isTiny ? 1086 : 1022);
  return isSpecial ? x : __longlong_as_double((bits & ~(2047ll << 52)) | 1022ll << 52);
}
__TS_INLINE float frexpf(float x, int* exponent) { return frexp(double(x), exponent); }
__TS_INLINE float frexp(float x, int* exponent) { return frexpf(x, exponent); }

#define __TS_SEVERAL_RESULTS(f, T)                                                                                     \
  __TS_INLINE void sincos##f(T x, T* sine, T* cosine) { *sine = sin(x), *cosine = cos(x); }                            \
  __TS_INLINE void sincospi##f(T x, T* sine, T* cosine) { *sine = sinpi(x), *cosine = cospi(x); }                      \
  __TS_INLINE T modf##f(T x, T* whole) { return *whole = trunc(x), copysign(isinf(x) ? 0 : x - trunc(x), x); }
__TS_SEVERAL_RESULTS(f, float)
__TS_SEVERAL_RESULTS(, float)
__TS_SEVERAL_RESULTS(, double)

#define __TS_TO_INTEGER(name, R, rounding)                                                                             \
  __TS_INLINE R name##f(float x) { return rounding(x); }                                                               \
  __TS_INLINE R name(double x) { return rounding(x); }
__TS_TO_INTEGER(lrint, long, rint)
__TS_TO_INTEGER(llrint, long long, rint)
__TS_TO_INTEGER(lround, long, round)
__TS_TO_INTEGER(llround, long long, round)

// It saturates. NaN gives 0, but the highest bit where either type has 64.
template <class I, class F> __TS_OP(ftosi) I __ts_to_signed(F);
template <class I, class F> __TS_OP(ftoui) I __ts_to_unsigned(F);
template <class I, class F> __TS_BOTH I __ts_to_integer(F x) {
  const I whole = I(-1) < 0 ? __ts_to_signed<I>(x) : __ts_to_unsigned<I>(x);
  return (sizeof(I) == 8 || sizeof(F) == 8) && x != x ? I(1ull << (8 * sizeof(I) - 1)) : I(whole);
}
#define __TS_CONVERSIONS(F, name, I, toFloat)                                                                          \
  __TS_OP(toFloat) F __##name##2##F##_rn(I);                                                                           \
  __TS_INLINE I __##F##2##name##_rz(F x) { return __ts_to_integer<I>(x); }                                             \
  __TS_INLINE I __##F##2##name##_rn(F x) { return __ts_to_integer<I>(rint(x)); }                                       \
  __TS_INLINE I __##F##2##name##_rd(F x) { return __ts_to_integer<I>(floor(x)); }                                      \
  __TS_INLINE I __##F##2##name##_ru(F x) { return __ts_to_integer<I>(ceil(x)); }
#define __TS_ROUNDED(F, f)                                                                                             \
  __TS_CONVERSIONS(F, int, int, sitof)                                                                                 \
  __TS_CONVERSIONS(F, uint, unsigned, uitof)                                                                           \
  __TS_CONVERSIONS(F, ll, long long, sitof)                                                                            \
  __TS_CONVERSIONS(F, ull, unsigned long long, uitof)                                                                  \
  __TS_OP(unfused:fadd) F __##f##add_rn(F, F);                                                                         \
  __TS_OP(unfused:fsub) F __##f##sub_rn(F, F);                                                                         \
  __TS_OP(unfused:fmul) F __##f##mul_rn(F, F);                                                                         \
  __TS_OP(fdiv) F __##f##div_rn(F, F);                                                                                 \
  __TS_OP(sqrt) F __##f##sqrt_rn(F);                                                                                   \
  __TS_INLINE F __##f##rcp_rn(F x) { return 1 / x; }
__TS_ROUNDED(float, f)
__TS_ROUNDED(double, d)
__TS_OP(fma) float __fmaf_rn(float, float, float);
__TS_OP(fma) float __fmaf_ieee_rn(float, float, float);
__TS_OP(fma) double __fma_rn(double, double, double);
__TS_OP(rsqrt) float __frsqrt_rn(float);
__TS_OP(fconvert) float __double2float_rn(double);

// The fast approximations. `fdividef` is one only under --use_fast_math.
__TS_OP(approx:exp) float __expf(float);
__TS_OP(approx:log) float __logf(float);
__TS_OP(approx:log2) float __log2f(float);
__TS_OP(approx:sin) float __sinf(float);
__TS_OP(approx:cos) float __cosf(float);
__TS_OP(approx:tan) float __tanf(float);
__TS_OP(approx:tanh) float __tanhf(float);
__TS_OP(approx:pow) float __powf(float, float);
__TS_OP(approx:fdiv) float __fdividef(float, float);
__TS_OP(fdiv) float fdividef(float, float);
__TS_INLINE float __exp10f(float x) { return exp10f(x); }
__TS_INLINE float __log10f(float x) { return log10f(x); }
__TS_INLINE void __sincosf(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
__TS_INLINE float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

namespace std {
using ::abs, ::labs, ::llabs, ::scalbn, ::fma, ::fmaf, ::isnan, ::isinf, ::isfinite, ::signbit, ::ldexp, ::frexp, ::modf, ::lrint, ::llrint, ::lround, ::llround;
} // namespace std
