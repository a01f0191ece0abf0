// Where C differs from C++, and the built-in functions at the ends of their ranges.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define PUT(x) *out++ = (x)

__attribute__((reqd_work_group_size(8, 1, 1)))
__kernel void comparisons_are_ints(__global const int* in, __global int* out) {
  int i = get_global_id(0), x = in[i] + i;
  uchar small = x | 200;
  short wide = x % 64 + 300;
  bool yes = small > 3;
  int4 v = (int4)(5), filled = small > 3, chosen = x ? small > 3 : small < 3, set = yes;
  float4 reals = !x || yes;
  out += 24 * i;
  PUT(mul24(small, small)); PUT(mad24(wide, wide, wide)); PUT(mad24(small > 3, small > 4, small > 5));
  PUT(clz(small > 3)); PUT(rotate(small > 3, small > 4)); PUT(add_sat(small > 3, small > 4)); PUT(popcount(yes));
  PUT(sub_sat(small < 3, small > 4)); PUT(abs_diff(small < 3, small > 4)); PUT(hadd(small > 3, small > 4));
  PUT(sizeof(small > 3)); PUT(sizeof('a')); PUT(sizeof(!x)); PUT(sizeof(x ? small : small)); PUT(sizeof(yes));
  PUT((v * (small > 3)).x); PUT((v + yes).x); PUT(filled.x); PUT(chosen.y); PUT(set.z); PUT(reals.x);
  PUT(any(small > 3)); PUT(bitselect(small < 3, small > 3, yes)); PUT(max(small > 3, small < 3) << 8);
}

__attribute__((reqd_work_group_size(8, 1, 1)))
__kernel void saturating_nan(__global const float* in, __global long* out) {
  int i = get_global_id(0);
  float x = i == 0 ? NAN : i == 1 ? INFINITY : i == 2 ? -INFINITY : in[i] * 100;
  out += 6 * i;
  PUT(convert_long_sat(x)); PUT(convert_ulong_sat(x)); PUT(convert_int_sat(x));
  PUT(convert_int_sat((double)x)); PUT(convert_uint_sat_rte((double)x)); PUT(convert_short_sat((double)x));
}

__attribute__((reqd_work_group_size(8, 1, 1)))
__kernel void extreme_lengths(__global const float* in, __global float* out) {
  int i = get_global_id(0);
  float size = ldexp(1.0f, 30 * i - 110);
  float2 v = (float2)(3 + fabs(in[i]), -4) * size;
  double2 d = convert_double2(v) * size * size * size * size * size;
  out += 9 * i;
  PUT(length(v) / size); PUT(distance(v, -v) / size); PUT(length(v.y) / size); PUT(normalize(v).x); PUT(normalize(v.y));
  PUT(length(d) / d.y); PUT(normalize(d).y); PUT(normalize((float2)(INFINITY, v.y)).x); PUT(normalize(v * 0).x);
}

__attribute__((reqd_work_group_size(8, 1, 1)))
__kernel void special_powers(__global const float* in, __global float* out) {
  int i = get_global_id(0);
  float x = i == 0 ? 0 : i == 1 ? 1 : i == 2 ? INFINITY : i == 3 ? -2 : fabs(in[i]) + 0.5f;
  out += 7 * i;
  PUT(powr(x, 0.0f)); PUT(powr(x, 2.0f)); PUT(isnan(powr(x, INFINITY))); PUT(pown(-x, 3)); PUT(pown(-x, 0));
  PUT(pown(-1.0f, 16777217 + i)); PUT(rootn(-x, 3));
}
