// The parts of C++'s library whose names a program may well use itself, and which so come only with their headers.
#pragma once

namespace std {

template <class T, size_t Size> struct array {
  typedef T value_type;
  T __elements[Size];

#define __TS_ACCESSORS(qualifier)                                                                                      \
  __TS_BOTH constexpr qualifier T& operator[](size_t at) qualifier { return __elements[at]; }                          \
  __TS_BOTH constexpr qualifier T& front() qualifier { return __elements[0]; }                                         \
  __TS_BOTH constexpr qualifier T& back() qualifier { return __elements[Size - 1]; }                                   \
  __TS_BOTH constexpr qualifier T* data() qualifier { return __elements; }                                             \
  __TS_BOTH constexpr qualifier T* begin() qualifier { return __elements; }                                            \
  __TS_BOTH constexpr qualifier T* end() qualifier { return __elements + Size; }
  __TS_ACCESSORS()
  __TS_ACCESSORS(const)
  __TS_BOTH static constexpr size_t size() { return Size; }
  __TS_BOTH constexpr void fill(const T& x) { for (size_t at = 0; at < Size; ++at) __elements[at] = x; }
};

struct identity {
  template <class T> __TS_BOTH constexpr T&& operator()(T&& x) const { return static_cast<T&&>(x); }
};

template <class To, class From> __TS_BOTH To bit_cast(const From& x) { return __ts_bit_cast<To>(x); }
template <class T> __TS_BOTH int popcount(T x) { return sizeof(T) == 8 ? __popcll(x) : __popc(x); }
template <class T> __TS_BOTH int bit_width(T x) { return sizeof(T) == 8 ? 64 - __clzll(x) : 32 - __clz(x); }
template <class T> __TS_BOTH int countl_zero(T x) { return 8 * sizeof(T) - bit_width(x); }
template <class T> __TS_BOTH int countr_zero(T x) { return popcount(T(~x & (x - 1))); }
template <class T> __TS_BOTH constexpr bool has_single_bit(T x) { return x != 0 && (x & (x - 1)) == 0; }
template <class T> __TS_BOTH constexpr T rotl(T x, int by) { return x << (by & (8 * sizeof(T) - 1)) | x >> (-by & (8 * sizeof(T) - 1)); }
template <class T> __TS_BOTH constexpr T rotr(T x, int by) { return rotl(x, -by); }

namespace numbers {
#define __TS_NUMBER(name, value)                                                                                       \
  template <class T> constexpr T name##_v = value;                                                                     \
  constexpr double name = value;
__TS_NUMBER(e, M_E)
__TS_NUMBER(pi, M_PI)
__TS_NUMBER(inv_pi, M_1_PI)
__TS_NUMBER(inv_sqrtpi, M_2_SQRTPI / 2)
__TS_NUMBER(ln2, M_LN2)
__TS_NUMBER(ln10, M_LN10)
__TS_NUMBER(log2e, M_LOG2E)
__TS_NUMBER(log10e, M_LOG10E)
__TS_NUMBER(sqrt2, M_SQRT2)
} // namespace numbers

} // namespace std
