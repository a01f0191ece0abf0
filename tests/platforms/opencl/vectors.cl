// Vector literals, swizzles, operators, loads and stores.

__kernel void swizzles(__global const float4* in, __global float8* out, float2 bias) {
  size_t i = get_global_id(0);
  float4 v = in[i];
  float8 w = (float8)(v.wzyx, bias, 1.0f, v.s1);
  w.even = w.odd + (float4)(2.0f);
  w.hi.lo.y -= v.x;
  w.s70 *= v.zz;
  w.lo.xy = w.lo.yx;
  out[i] = w;
  out[i].s35 = (float2)(in[i].z, (v * 2).w);
}

__kernel void triples(__global const int* in, __global int3* out, __global int* tight) {
  size_t i = get_global_id(0);
  int3 v = vload3(i, in) & 1023;
  int3 old = v++;
  out[i].xyz = (int3)(old.zx, -v.y) * v - ~old % (v + 1);
  vstore3(out[i].zyx, i, tight);
}

__kernel void tests(__global const float4* in, __global int4* out, __global float4* chosen) {
  size_t i = get_global_id(0);
  float4 v = in[i], w = v.yzwx;
  int4 less = v < w;
  out[i] = less + 2 * (!less) + 4 * (less && v > 0.1f) + 8 * (v.xxyy == v || less) + 16 * isgreater(v, w) +
           32 * any(less) + 64 * all(less.xy) + 128 * isless(v.x, w.x) + 256 * (int4)(v.x < w.x) + 512 * signbit(v);
  chosen[i] = (less ? v : 2 * w) + select(v, w, (int4)(1, -1, 0, INT_MIN)) + select(v.x, v.y, 1);
}

// Shifts take their amount modulo the width, and narrow components do not widen.
__kernel void shifts(__global const uint* in, __global uint* out, __global char4* bytes) {
  size_t i = get_global_id(0);
  uint x = in[i] * 2654435761u, by = i;
  out[i] = (x << by) ^ (x >> by) ^ ((int)x >> (by + 7)) ^ (uint)((ulong)x << by >> 20);
  char4 c = as_char4(x);
  c <<= (char4)(by);
  bytes[i] = (c + c.wzyx) / (char)3 ^ as_char4(as_uchar4(x) >> 9);
}

__kernel void indexed(__global const float* in, __global float* out, __global half* halves) {
  size_t i = get_global_id(0);
  union { float16 all; float each[16]; } both;
  both.all = vload16(0, in + i);
  float4 picked = shuffle2(both.all.lo, both.all.hi, (uint4)(i, i + 5, 3, 31));
  vstore_half2(picked.xy, 2 * i, halves);
  vstore_half_rtz(picked.z, 4 * i + 2, halves);
  vstore_half_rtp(picked.w, 4 * i + 3, halves);
  out[i] = both.each[i % 16] + dot(picked, (float4)(1, 2, 3, 4)) + vload_half2(2 * i, halves).y;
}
