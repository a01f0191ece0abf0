#pragma once

#define __TS_VECTORS(name, T)                                                                                          \
  struct name##1 { T x; };                                                                                             \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                                                 \
  struct name##3 { T x, y, z; };                                                                                       \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                                      \
  __TS_OP(pack) name##1 make_##name##1(T);                                                                             \
  __TS_OP(pack) name##2 make_##name##2(T, T);                                                                          \
  __TS_OP(pack) name##3 make_##name##3(T, T, T);                                                                       \
  __TS_OP(pack) name##4 make_##name##4(T, T, T, T);

__TS_VECTORS(char, signed char)
__TS_VECTORS(uchar, unsigned char)
__TS_VECTORS(short, short)
__TS_VECTORS(ushort, unsigned short)
__TS_VECTORS(int, int)
__TS_VECTORS(uint, unsigned)
__TS_VECTORS(long, long)
__TS_VECTORS(ulong, unsigned long)
__TS_VECTORS(longlong, long long)
__TS_VECTORS(ulonglong, unsigned long long)
__TS_VECTORS(float, float)
__TS_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  __TS_BOTH constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  __TS_BOTH constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __TS_BOTH constexpr operator uint3() const { return {x, y, z}; }
};
