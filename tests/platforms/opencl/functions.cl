// The built-in functions. Each result has its own place, so that a wrong one is found by its position.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define PUT(x) *out++ = (x)
#define INTEGER_FUNCTIONS(T)                                                                                  \
  {                                                                                                           \
    T x = a, y = b, z = a >> 3 ^ b >> 5;                                                                      \
    PUT(abs(x)); PUT(abs_diff(x, y)); PUT(add_sat(x, y)); PUT(sub_sat(x, y)); PUT(hadd(x, y)); PUT(rhadd(x, y)); \
    PUT(clz((T)(x >> (y & 7)))); PUT(popcount(x)); PUT(mul_hi(x, y)); PUT(mad_hi(x, y, z)); PUT(rotate(x, y));    \
    PUT(mad_sat((T)(x >> 4 * sizeof(T)), (T)(y >> 4 * sizeof(T) - 1), z)); PUT(min(x, y)); PUT(max(x, y));      \
    PUT(clamp(x, min(y, z), max(y, z))); PUT(bitselect(x, y, z));                                             \
  }

__attribute__((reqd_work_group_size(64, 1, 1)))
__kernel void integers(__global const int* in, __global long* out) {
  size_t i = get_global_id(0);
  long a = (in[i] + i) * 0x9e3779b97f4a7c15ul, b = a * 0xbf58476d1ce4e5b9ul;
  out += 68 * i;
  INTEGER_FUNCTIONS(char) INTEGER_FUNCTIONS(ushort) INTEGER_FUNCTIONS(int) INTEGER_FUNCTIONS(ulong)
  PUT(upsample((short)a, (ushort)b)); PUT(upsample((uint)a, (uint)b));
  PUT(mul24((int)a >> 20, (int)b >> 20)); PUT(mad24((uint)a >> 20, (uint)b >> 20, 7u));
}

__attribute__((reqd_work_group_size(64, 1, 1)))
__kernel void conversions(__global const float* in, __global long* out) {
  size_t i = get_global_id(0);
  float x = in[i] * 512, tie = i - 20.5f;
  long big = (i + 1) * 0x9e3779b97f4a7c15ul;
  out += 22 * i;
  PUT(convert_int(x)); PUT(convert_int_rte(tie)); PUT(convert_int_rtp(x)); PUT(convert_long_rtn(x));
  PUT(convert_uchar_sat(x)); PUT(convert_char_sat_rte(tie * 7)); PUT(convert_uint_sat(x * 1e8f));
  PUT(convert_short_sat(big >> 47)); PUT(convert_uint_sat(big >> 30)); PUT(convert_long_sat((ulong)big));
  PUT(convert_ulong_sat((int)big)); PUT(convert_char(big));
  PUT(as_int(convert_float_rtz((int)big))); PUT(as_int(convert_float_rtp((int)big)));
  PUT(as_int(convert_float_rtn((uint)big))); PUT(as_int(convert_float_rtp(big)));
  PUT(as_long(convert_double_rtz(big))); PUT(as_int(convert_float_rtn(x / 3.0)));
  PUT(as_int(convert_uchar4_sat_rte((float4)(x, -x, tie, 2 * tie))));
  PUT(as_long(convert_float2((int2)(big, 3)))); PUT(as_ushort4(big).z); PUT(ilogb(x));
}

__attribute__((reqd_work_group_size(64, 1, 1)))
__kernel void floats(__global const float4* in, __global float* out) {
  float4 v = in[get_global_id(0)], w = v.wxyz * 3 + 0.25f, whole;
  float x = v.x, y = w.x, positive = fabs(y) + 0.5f, unit = x / (1 + fabs(x));
  int4 power;
  out += 42 * get_global_id(0);
  PUT(acospi(unit)); PUT(asinpi(unit)); PUT(atan2pi(x, y)); PUT(tanpi(unit / 4)); PUT(cbrt(y)); PUT(erf(y));
  PUT(expm1(x)); PUT(log1p(positive)); PUT(hypot(x, y)); PUT(fdim(x, y)); PUT(maxmag(x, y)); PUT(minmag(x, y));
  PUT(pown(y, 3)); PUT(rootn(y, 3)); PUT(powr(positive, x)); PUT(ldexp(v, 3).y); PUT(mad(x, y, unit));
  PUT(fract(w, &whole).y); PUT(whole.z); PUT(modf(w, &whole).z); PUT(whole.w);
  PUT(frexp(w, &power).x); PUT(power.y); PUT(sincos(w, &whole).w); PUT(whole.x);
  PUT(clamp(w, -0.5f, 0.75f).z); PUT(degrees(x)); PUT(radians(y)); PUT(mix(v, w, 0.25f).y); PUT(step(0.1f, v).z);
  PUT(smoothstep(-0.5f, 1.0f, v).w); PUT(sign(y)); PUT(fmax(v, 0.2f).y); PUT(round(y)); PUT(rint(y));
  PUT(dot(v, w)); PUT(length(v.xyz)); PUT(distance(v, w)); PUT(normalize(w).z); PUT(cross(v, w).y);
  PUT(cross(v, w).w); PUT(native_divide(x, positive));
}
