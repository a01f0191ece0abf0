// Integer functions and intrinsics.
#pragma once

// Where signs are mixed, CUDA compares as unsigned.
#define __TS_EXTREME(name, T)                                                                                          \
  __TS_OP(s##name) T name(T, T);                                                                                       \
  __TS_OP(u##name) unsigned T name(unsigned T, unsigned T);                                                            \
  __TS_OP(u##name) unsigned T name(T, unsigned T);                                                                     \
  __TS_OP(u##name) unsigned T name(unsigned T, T);
#define __TS_INTEGER_FUNCTIONS(T) __TS_EXTREME(min, T) __TS_EXTREME(max, T) __TS_OP(abs) T abs(T);
__TS_INTEGER_FUNCTIONS(int)
__TS_INTEGER_FUNCTIONS(long)
__TS_INTEGER_FUNCTIONS(long long)
__TS_OP(abs) long labs(long);
__TS_OP(abs) long long llabs(long long);
__TS_OP(umin) unsigned umin(unsigned, unsigned);
__TS_OP(umax) unsigned umax(unsigned, unsigned);
__TS_OP(smin) long long llmin(long long, long long);
__TS_OP(smax) long long llmax(long long, long long);
__TS_OP(umin) unsigned long long ullmin(unsigned long long, unsigned long long);
__TS_OP(umax) unsigned long long ullmax(unsigned long long, unsigned long long);

__TS_PURE int __popc(unsigned x) {
  unsigned pairs = x - (x >> 1 & 0x55555555);
  unsigned nibbles = (pairs & 0x33333333) + (pairs >> 2 & 0x33333333);
  return ((nibbles + (nibbles >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}
__TS_PURE int __clz(int x) {
  unsigned filled = x | (unsigned)x >> 1;
  filled |= filled >> 2;
  filled |= filled >> 4;
  filled |= filled >> 8;
  return __popc(~(filled | filled >> 16));
}
__TS_PURE int __ffs(int x) { return x == 0 ? 0 : __popc(x ^ (x - 1u)); }
__TS_PURE unsigned __brev(unsigned x) {
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
  x = (x & 0x00ff00ff) << 8 | (x >> 8 & 0x00ff00ff);
  return x << 16 | x >> 16;
}
__TS_PURE int __popcll(unsigned long long x) { return __popc(x) + __popc(x >> 32); }
__TS_PURE int __clzll(long long x) { return x >> 32 != 0 ? __clz(x >> 32) : 32 + __clz(x); }
__TS_PURE int __ffsll(long long x) { return x == 0 ? 0 : __popcll(x ^ (x - 1ull)); }
__TS_PURE unsigned long long __brevll(unsigned long long x) { return (uint64_t)__brev(x) << 32 | __brev(x >> 32); }

__TS_INLINE int __mul24(int a, int b) { return (unsigned)(a << 8 >> 8) * (b << 8 >> 8); }
__TS_INLINE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
__TS_INLINE int __mulhi(int a, int b) { return (int64_t)a * b >> 32; }
__TS_INLINE unsigned __umulhi(unsigned a, unsigned b) { return (uint64_t)a * b >> 32; }
__TS_PURE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  uint64_t middle = (a >> 32) * (unsigned)b + ((uint64_t)(unsigned)a * (unsigned)b >> 32);
  return (a >> 32) * (b >> 32) + (middle >> 32) + (((unsigned)a * (b >> 32) + (unsigned)middle) >> 32);
}
__TS_PURE long long __mul64hi(long long a, long long b) { return __umul64hi(a, b) - (a < 0 ? b : 0) - (b < 0 ? a : 0); }
__TS_INLINE unsigned __sad(int a, int b, unsigned sum) { return (unsigned)max(a, b) - min(a, b) + sum; }
__TS_INLINE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return max(a, b) - min(a, b) + sum; }

__TS_INLINE uint64_t __ts_join(unsigned low, unsigned high) { return (uint64_t)high << 32 | low; }
__TS_INLINE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) { return __ts_join(low, high) << (by & 31) >> 32; }
__TS_INLINE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) { return __ts_join(low, high) >> (by & 31); }
__TS_PURE unsigned __byte_perm(unsigned low, unsigned high, unsigned choice) {
  uint64_t bytes = __ts_join(low, high);
  return (bytes >> (choice << 3 & 56) & 255) | (bytes >> (choice >> 1 & 56) & 255) << 8 |
         (bytes >> (choice >> 5 & 56) & 255) << 16 | (bytes >> (choice >> 9 & 56) & 255) << 24;
}
__TS_INLINE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) { return __ts_join(low, high) << min(by, 32u) >> 32; }
__TS_INLINE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) { return __ts_join(low, high) >> min(by, 32u); }
__TS_INLINE unsigned __nv_bswap32(unsigned x) { return __byte_perm(x, 0, 0x0123); }

__TS_INLINE int __hadd(int a, int b) { return ((int64_t)a + b) >> 1; }
__TS_INLINE int __rhadd(int a, int b) { return ((int64_t)a + b + 1) >> 1; }
__TS_INLINE unsigned __uhadd(unsigned a, unsigned b) { return ((uint64_t)a + b) >> 1; }
__TS_INLINE unsigned __urhadd(unsigned a, unsigned b) { return ((uint64_t)a + b + 1) >> 1; }

// The place of the set bit that has `rank` set bits below it, which must exist.
__TS_PURE unsigned __place_of_bit(unsigned mask, unsigned rank) {
  unsigned place = __popc(mask & 0xffff) <= rank ? 16 : 0;
  place += __popc(mask & (1u << (place + 8)) - 1) <= rank ? 8 : 0;
  place += __popc(mask & (1u << (place + 4)) - 1) <= rank ? 4 : 0;
  place += __popc(mask & (1u << (place + 2)) - 1) <= rank ? 2 : 0;
  return place + (__popc(mask & (1u << (place + 1)) - 1) <= rank ? 1 : 0);
}
__TS_PURE unsigned __fns(unsigned mask, unsigned base, int offset) {
  const unsigned below = __popc(mask & (1u << base) - 1), own = mask >> base & 1;
  const unsigned rank = below + offset + (offset > 0 ? -1 : offset < 0 ? own : 0);
  return rank < __popc(mask) && (offset != 0 || own) ? __place_of_bit(mask, rank) : 0xffffffff;
}
