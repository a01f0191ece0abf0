// The scalar types themselves are always declared.
#pragma once

#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include "cuda_bf16.h"

typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

#define __TS_FP8_HOW __nv_saturation_t saturation, __nv_fp8_interpretation_t format

// Without saturation, what would round past the largest number is NaN in e4m3 and infinity in e5m2.
template <class T> __TS_BOTH __nv_fp8_storage_t __ts_to_fp8(T x, __TS_FP8_HOW) {
  if (format == __NV_E4M3) return saturation == __NV_NOSAT && fabs(x) > 464 ? (x < 0 ? 0xff : 0x7f) : __nv_fp8_e4m3(x).__x;
  return saturation == __NV_NOSAT && fabs(x) >= 61440 ? (x < 0 ? 0xfc : 0x7c) : __nv_fp8_e5m2(x).__x;
}
#define __TS_FP8_FROM(name, T, pairName, Pair, widen)                                                                  \
  __TS_INLINE __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(T x, __TS_FP8_HOW) { return __ts_to_fp8(widen(x), saturation, format); } \
  __TS_INLINE __nv_fp8x2_storage_t __nv_cvt_##pairName##_to_fp8x2(Pair pair, __TS_FP8_HOW) {                           \
    return __nv_cvt_##name##_to_fp8(T{pair.x}, saturation, format) | __nv_cvt_##name##_to_fp8(T{pair.y}, saturation, format) << 8; \
  }
__TS_FP8_FROM(float, float, float2, float2, )
__TS_FP8_FROM(double, double, double2, double2, )
__TS_FP8_FROM(halfraw, __half_raw, halfraw2, __half2_raw, __half2float)
__TS_FP8_FROM(bfloat16raw, __nv_bfloat16_raw, bfloat16raw2, __nv_bfloat162_raw, __bfloat162float)

__TS_INLINE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
  return __half(format == __NV_E4M3 ? float(*(__nv_fp8_e4m3*)&x) : float(*(__nv_fp8_e5m2*)&x));
}
__TS_INLINE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t pair, __nv_fp8_interpretation_t format) {
  return {__nv_cvt_fp8_to_halfraw(pair, format).x, __nv_cvt_fp8_to_halfraw(pair >> 8, format).x};
}

#define __TS_FP8_VECTORS(name, format)                                                                                 \
  struct __nv_fp8x2_##name {                                                                                           \
    __nv_fp8x2_storage_t __x;                                                                                          \
                                                                                                                       \
    __nv_fp8x2_##name() = default;                                                                                     \
    template <class Pair> requires requires(Pair pair) { pair.y; }                                                     \
    __TS_BOTH explicit __nv_fp8x2_##name(Pair pair) : __x(__nv_fp8_##name(pair.x).__x | __nv_fp8_##name(pair.y).__x << 8) {} \
    __TS_BOTH explicit operator __half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, format); }                    \
    __TS_BOTH explicit operator float2() const { return __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, format)); }     \
  };                                                                                                                   \
  struct __nv_fp8x4_##name {                                                                                           \
    __nv_fp8x4_storage_t __x;                                                                                          \
                                                                                                                       \
    __nv_fp8x4_##name() = default;                                                                                     \
    template <class Pair> __TS_BOTH explicit __nv_fp8x4_##name(Pair low, Pair high)                                    \
        : __x(__nv_fp8x2_##name(low).__x | unsigned(__nv_fp8x2_##name(high).__x) << 16) {}                             \
    __TS_BOTH explicit __nv_fp8x4_##name(float4 v) : __nv_fp8x4_##name(float2{v.x, v.y}, float2{v.z, v.w}) {}          \
    __TS_BOTH explicit __nv_fp8x4_##name(double4 v) : __nv_fp8x4_##name(double2{v.x, v.y}, double2{v.z, v.w}) {}       \
    __TS_BOTH explicit operator float4() const {                                                                       \
      const auto part = [&](int shift) { return __half2float(__nv_cvt_fp8_to_halfraw(__x >> shift, format)); };        \
      return {part(0), part(8), part(16), part(24)};                                                                   \
    }                                                                                                                  \
  };
__TS_FP8_VECTORS(e4m3, __NV_E4M3)
__TS_FP8_VECTORS(e5m2, __NV_E5M2)
