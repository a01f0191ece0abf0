// Two 16-bit or four 8-bit integers in one word, and the three-way minima and maxima.
#pragma once

// `step` takes the parts of both words as type T, and gives the result's part.
template <class T, class Step> __TS_BOTH unsigned __ts_each_part(unsigned x, unsigned y, Step step) {
  const auto part = [&](int shift) { return unsigned((__make_unsigned(T))step(T(x >> shift), T(y >> shift))) << shift; };
  if constexpr (sizeof(T) == 2) return part(0) | part(16);
  else return part(0) | part(8) | part(16) | part(24);
}
template <class T> __TS_BOTH int __ts_held_in(int x) {
  constexpr int largest = (1 << (8 * sizeof(T) - __is_signed(T))) - 1;
  return min(max(x, __is_signed(T) ? -largest - 1 : 0), largest);
}

#define __TS_PARTS(name, Part, result)                                                                                 \
  __TS_PURE unsigned name(unsigned x, unsigned y) {                                                                    \
    typedef Part T;                                                                                                    \
    return __ts_each_part<T>(x, y, [](int a, int b) { return result; });                                               \
  }
#define __TS_PACKED(name, sign, result) __TS_PARTS(__v##name##2, sign short, result) __TS_PARTS(__v##name##4, sign char, result)
#define __TS_PACKED_SIGNS(name, result) __TS_PACKED(name##s, signed, result) __TS_PACKED(name##u, unsigned, result)
__TS_PACKED(add, unsigned, a + b)
__TS_PACKED(sub, unsigned, a - b)
__TS_PACKED(addss, signed, __ts_held_in<T>(a + b))
__TS_PACKED(addus, unsigned, __ts_held_in<T>(a + b))
__TS_PACKED(subss, signed, __ts_held_in<T>(a - b))
__TS_PACKED(subus, unsigned, __ts_held_in<T>(a - b))
__TS_PACKED(haddu, unsigned, (a + b) >> 1)
__TS_PACKED(cmpeq, unsigned, -(a == b))
__TS_PACKED(cmpne, unsigned, -(a != b))
__TS_PACKED(seteq, unsigned, a == b)
__TS_PACKED(setne, unsigned, a != b)
__TS_PACKED_SIGNS(avg, (a + b + (a + b >= 0)) >> 1)
__TS_PACKED_SIGNS(absdiff, abs(a - b))
__TS_PACKED_SIGNS(min, min(a, b))
__TS_PACKED_SIGNS(max, max(a, b))
#define __TS_PACKED_ORDER(name, symbol) __TS_PACKED_SIGNS(cmp##name, -(a symbol b)) __TS_PACKED_SIGNS(set##name, a symbol b)
__TS_PACKED_ORDER(lt, <)
__TS_PACKED_ORDER(le, <=)
__TS_PACKED_ORDER(gt, >)
__TS_PACKED_ORDER(ge, >=)

#define __TS_DOT_PRODUCTS(I, sign, Pair, Four)                                                                         \
  __TS_PURE I __dp4a(I a, I b, I sum) {                                                                                \
    const auto product = [&](int shift) { return unsigned((sign char)(a >> shift) * (sign char)(b >> shift)); };       \
    return sum + product(0) + product(8) + product(16) + product(24);                                                  \
  }                                                                                                                    \
  __TS_PURE I __dp2a_lo(I a, I b, I sum) {                                                                             \
    return sum + unsigned((sign short)a * (sign char)b) + unsigned((sign short)(a >> 16) * (sign char)(b >> 8));       \
  }                                                                                                                    \
  __TS_INLINE I __dp2a_hi(I a, I b, I sum) { return __dp2a_lo(a, b >> 16, sum); }                                      \
  __TS_INLINE I __dp4a(Four a, Four b, I sum) { return __dp4a(*(I*)&a, *(I*)&b, sum); }                                \
  __TS_INLINE I __dp2a_lo(Pair a, Four b, I sum) { return __dp2a_lo(*(I*)&a, *(I*)&b, sum); }                          \
  __TS_INLINE I __dp2a_hi(Pair a, Four b, I sum) { return __dp2a_hi(*(I*)&a, *(I*)&b, sum); }
__TS_DOT_PRODUCTS(int, signed, short2, char4)
__TS_DOT_PRODUCTS(unsigned, unsigned, ushort2, uchar4)

#define __TS_PACKED_UNARY(count, total)                                                                                \
  __TS_INLINE unsigned __vneg##count(unsigned x) { return __vsub##count(0, x); }                                       \
  __TS_INLINE unsigned __vnegss##count(unsigned x) { return __vsubss##count(0, x); }                                   \
  __TS_INLINE unsigned __vabs##count(unsigned x) { return __vabsdiffs##count(x, 0); }                                  \
  __TS_INLINE unsigned __vabsss##count(unsigned x) { return __vmaxs##count(x, __vnegss##count(x)); }                   \
  __TS_INLINE unsigned __vsads##count(unsigned x, unsigned y) { return total(__vabsdiffs##count(x, y), 0x01010101u, 0u); } \
  __TS_INLINE unsigned __vsadu##count(unsigned x, unsigned y) { return total(__vabsdiffu##count(x, y), 0x01010101u, 0u); }
__TS_PACKED_UNARY(2, __dp2a_lo)
__TS_PACKED_UNARY(4, __dp4a)

#define __TS_THREE_WAY(name, type, T, extreme, add)                                                                    \
  __TS_INLINE T __vi##name##3_##type(T a, T b, T c) { return extreme(extreme(a, b), c); }                              \
  __TS_INLINE T __viadd##name##_##type(T a, T b, T c) { return extreme(T(add), c); }
#define __TS_RECTIFIED(name, type, T, extreme, greater)                                                                \
  __TS_INLINE T __vi##name##_##type##_relu(T a, T b) { return greater(extreme(a, b), 0); }                             \
  __TS_INLINE T __vi##name##3_##type##_relu(T a, T b, T c) { return greater(__vi##name##3_##type(a, b, c), 0); }       \
  __TS_INLINE T __viadd##name##_##type##_relu(T a, T b, T c) { return greater(__viadd##name##_##type(a, b, c), 0); }
#define __TS_EXTREMES(name, symbol)                                                                                    \
  __TS_THREE_WAY(name, s32, int, name, unsigned(a) + b)                                                                \
  __TS_THREE_WAY(name, u32, unsigned, name, a + b)                                                                     \
  __TS_THREE_WAY(name, s16x2, unsigned, __v##name##s2, __vadd2(a, b))                                                  \
  __TS_THREE_WAY(name, u16x2, unsigned, __v##name##u2, __vadd2(a, b))                                                  \
  __TS_RECTIFIED(name, s32, int, name, max)                                                                            \
  __TS_RECTIFIED(name, s16x2, unsigned, __v##name##s2, __vmaxs2)                                                       \
  __TS_INLINE int __vib##name##_s32(int a, int b, bool* isFirst) { return *isFirst = a symbol b, name(a, b); }         \
  __TS_INLINE unsigned __vib##name##_u32(unsigned a, unsigned b, bool* isFirst) { return *isFirst = a symbol b, name(a, b); }
__TS_EXTREMES(min, <=)
__TS_EXTREMES(max, >=)
