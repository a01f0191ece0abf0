// The error function and its relatives. The polynomials interpolate at Chebyshev nodes.
#pragma once

template <class T> __TS_BOTH T __ts_polynomial(T, T last) { return last; }
template <class T, class... Rest> __TS_BOTH T __ts_polynomial(T x, T first, Rest... rest) {
  return __ts_polynomial(x, rest...) * x + first;
}

// erf(x) / x - 1 as a function of x^2, for |x| <= 1.
__TS_INLINE float __ts_erf_near_zero(float square) {
  return __ts_polynomial(square, 1.283791658e-01f, -3.761262667e-01f, 1.128359472e-01f, -2.685421201e-02f,
                         5.189087423e-03f, -8.016864287e-04f, 7.875875063e-05f);
}
__TS_INLINE double __ts_erf_near_zero(double square) {
  return __ts_polynomial(square, 1.28379167095512559e-01, -3.76126389031835429e-01, 1.12837916709450065e-01,
                         -2.68661706432377703e-02, 5.22397760711642255e-03, -8.54832597538969182e-04,
                         1.20552949048397074e-04, -1.49247369074196605e-05, 1.64474247033173623e-06,
                         -1.62084838018717052e-07, 1.37200645467776862e-08, -7.79589882700214246e-10);
}

// (1 + 2x) exp(x^2) erfc(x) - 1 as a function of t = (x - 3) / (x + 3), for x from 0 until erfc underflows.
__TS_INLINE float __ts_erfc_scaled(float t) {
  return __ts_polynomial(t, 2.530080586e-01f, -1.356211556e-01f, -4.756237295e-02f, 1.296468575e-01f,
                         -1.192709440e-01f, 6.829274811e-02f, -2.380005901e-02f, 2.572904460e-03f, 2.009782327e-03f,
                         -7.758974230e-04f, -2.690068022e-04f);
}
__TS_INLINE double __ts_erfc_scaled(double t) {
  return __ts_polynomial(t, 2.53008058269729663e-01, -1.35621106124581087e-01, -4.75622943534530634e-02,
                         1.29645158702750257e-01, -1.19273663415168568e-01, 6.83080273444060387e-02,
                         -2.37705149219376473e-02, 2.52939180790006301e-03, 1.88869039816968011e-03,
                         -7.79832185525928005e-04, -1.05160062412995483e-04, 1.25098792927476500e-04,
                         4.95055234963466689e-06, -2.00982538376259265e-05, -7.34163165466839030e-07,
                         3.46615967127961731e-06, 3.60668634754241263e-07, -6.05658638933765913e-07,
                         -1.44103543796816878e-07, 8.97748061160850375e-08, 4.11347563921580160e-08,
                         -5.75650399614750779e-09, -6.46784445578298721e-09, -1.06725952149769159e-09);
}

// erfc(z), where z^2 = factor x^2. The leading bits of x are squared apart, because that is exact.
template <class T> __TS_BOTH T __ts_gaussian_tail(T x, T factor, T z) {
  T high = floor(x * 128) * T(1.0 / 128), scaled = (1 + __ts_erfc_scaled((z - 3) / (z + 3))) / (1 + 2 * z);
  return z > (sizeof(T) == 4 ? 11 : 28) ? 0 : exp(factor * (high - x) * (high + x)) * scaled * exp(-factor * high * high);
}

__TS_UNARY(erfc,
  T tail = __ts_gaussian_tail(fabs(x), T(1), fabs(x));
  return x < 0 ? 2 - tail : tail;)
// erfc(x) for x >= 1, as precisely as 1 - erfc(x) needs it. The polynomial is its logarithm, and falls for ever.
__TS_INLINE float __ts_erf_remainder(float x) {
  return exp2f(__ts_polynomial(x - 1, -2.66841698f, -3.80720925f, -1.21655369f, -5.9069138e-02f, 1.28689716e-02f,
                               -1.59623858e-03f));
}
__TS_INLINE double __ts_erf_remainder(double x) { return erfc(x); }
__TS_UNARY(erf, return fabs(x) < 1 ? x + x * __ts_erf_near_zero(x * x) : copysign(1 - __ts_erf_remainder(fabs(x)), x);)
__TS_UNARY(normcdf,
  T tail = T(0.5) * __ts_gaussian_tail(fabs(x), T(0.5), fabs(x) * T(M_SQRT1_2));
  return x < 0 ? tail : 1 - tail;)
