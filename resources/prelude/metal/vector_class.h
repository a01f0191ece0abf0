// Vectors are classes. A swizzle is a static member, which the front end reads from the object before the dot.
#pragma once

template <class T, int N, bool IsPacked = false> struct __ts_vec;

// A swizzle's size. It is negative unless the components are neighbours in order: only those can be written.
constexpr int __ts_swizzle_size(const char* name) {
  const auto place = [](char c) { return c == 'x' || c == 'r' ? 0 : c == 'y' || c == 'g' ? 1 : c == 'z' || c == 'b' ? 2 : 3; };
  int size = 1;
  bool isRun = true;
  for (; name[size] != 0; ++size) isRun = isRun && place(name[size]) == place(name[0]) + size;
  return isRun ? size : -size;
}
template <class T, int Size> using __ts_swizzle = __ts_either<(Size > 0), __ts_vec<T, Size>, const __ts_vec<T, -Size>>;

#define __TS_SWIZZLE(name) static __ts_swizzle<T, __ts_swizzle_size(#name)> name;
// A macro cannot use itself, so each place in a name has its own, for each size of vector.
#define __TS_FOURTH2(name, a, b, c, d) __TS_SWIZZLE(name) __TS_SWIZZLE(name##a) __TS_SWIZZLE(name##b)
#define __TS_FOURTH3(name, a, b, c, d) __TS_FOURTH2(name, a, b, c, d) __TS_SWIZZLE(name##c)
#define __TS_FOURTH4(name, a, b, c, d) __TS_FOURTH3(name, a, b, c, d) __TS_SWIZZLE(name##d)
#define __TS_THIRD2(F, name, a, b, c, d) __TS_SWIZZLE(name) F(name##a, a, b, c, d) F(name##b, a, b, c, d)
#define __TS_THIRD3(F, name, a, b, c, d) __TS_THIRD2(F, name, a, b, c, d) F(name##c, a, b, c, d)
#define __TS_THIRD4(F, name, a, b, c, d) __TS_THIRD3(F, name, a, b, c, d) F(name##d, a, b, c, d)
#define __TS_SECOND2(F, G, name, a, b, c, d) F(G, name##a, a, b, c, d) F(G, name##b, a, b, c, d)
#define __TS_SECOND3(F, G, name, a, b, c, d) __TS_SECOND2(F, G, name, a, b, c, d) F(G, name##c, a, b, c, d)
#define __TS_SECOND4(F, G, name, a, b, c, d) __TS_SECOND3(F, G, name, a, b, c, d) F(G, name##d, a, b, c, d)
#define __TS_STARTING(N, position, colour)                                                                             \
  static T colour;                                                                                                     \
  __TS_SECOND##N(__TS_THIRD##N, __TS_FOURTH##N, position, x, y, z, w)                                                  \
  __TS_SECOND##N(__TS_THIRD##N, __TS_FOURTH##N, colour, r, g, b, a)

template <class T, int N> struct __ts_parts { T s[N]; };
#define __TS_PARTS(N) template <class T> struct __attribute__((annotate("swizzles"))) __ts_parts<T, N>
__TS_PARTS(2) { T x, y; __TS_STARTING(2, x, r) __TS_STARTING(2, y, g) };
__TS_PARTS(3) { T x, y, z; __TS_STARTING(3, x, r) __TS_STARTING(3, y, g) __TS_STARTING(3, z, b) };
__TS_PARTS(4) { T x, y, z, w; __TS_STARTING(4, x, r) __TS_STARTING(4, y, g) __TS_STARTING(4, z, b) __TS_STARTING(4, w, a) };

template <class T, int N> struct __ts_vector_type { typedef __ts_vec<T, N> type; };
template <class T, int N, bool IsPacked> struct __ts_shape<__ts_vec<T, N, IsPacked>> {
  typedef T element;
  static constexpr int size = N;
  template <int I> static constexpr T at(const __ts_vec<T, N, IsPacked>& v) {
    if constexpr (N > 4) return v.s[I];
    else if constexpr (I == 0) return v.x;
    else if constexpr (I == 1) return v.y;
    else if constexpr (I == 2) return v.z;
    else return v.w;
  }
};

// Component I of several numbers and vectors in a row.
template <int I, class A, class... More> constexpr auto __ts_pick(A a, More... more) {
  if constexpr (I < __ts_shape<A>::size || sizeof...(More) == 0) return __ts_shape<A>::template at<I>(a);
  else return __ts_pick<I - __ts_shape<A>::size>(more...);
}

template <class T, int N, bool IsPacked>
struct alignas(sizeof(T) * (IsPacked ? 1 : N == 3 ? 4 : N)) __ts_vec : __ts_parts<T, N> {
  __ts_vec() = default;
  template <class A, __ts_if<__ts_shape<A>::size == 1, int> = 0>
  __attribute__((annotate("splat"))) constexpr __ts_vec(A a) : __ts_vec(__ts_up_to<N>(), T(a)) {}
  constexpr __ts_vec(__ts_vec<T, N, !IsPacked> v) : __ts_vec(__ts_up_to<N>(), v) {}
  template <class U, bool Other, __ts_if<!__is_same(T, U), int> = 0>
  explicit constexpr __ts_vec(__ts_vec<U, N, Other> v) : __ts_vec(__ts_up_to<N>(), v) {}
  // Braces may leave out components, which are then zero.
  template <class... A, __ts_if<1 < sizeof...(A) && sizeof...(A) <= N && ((__ts_shape<A>::size == 1) && ...), int> = 0>
  constexpr __ts_vec(A... a) : __ts_parts<T, N>{T(a)...} {}
  template <class... A, __ts_if<1 < sizeof...(A) && sizeof...(A) < N && ((__ts_shape<A>::size != 0) && ...) &&
                                    (__ts_shape<A>::size + ... + 0) == N, long> = 0>
  constexpr __ts_vec(A... a) : __ts_vec(__ts_up_to<N>(), a...) {}
  template <int... I, class... A>
  constexpr __ts_vec(__ts_sequence<int, I...>, A... a) : __ts_parts<T, N>{T(__ts_pick<I>(a...))...} {}

  template <class I> T& operator[](I at) { return ((T*)this)[at]; }
  template <class I> const T& operator[](I at) const { return ((const T*)this)[at]; }
};

// A scalar operand takes the type of the vector's components.
#define __TS_OPERATOR(op, Result)                                                                                      \
  template <class X, class Y, __ts_if<(__ts_size<X, Y>() > 1), int> = 0> constexpr auto operator op(X a, Y b) {        \
    typedef __ts_number<X, Y> T;                                                                                       \
    return __ts_map([](T x, T y) -> Result { return x op y; }, a, b);                                                  \
  }
#define __TS_ASSIGNING(op)                                                                                             \
  template <class T, int N, bool IsPacked, class Y>                                                                    \
  constexpr auto operator op##=(__ts_vec<T, N, IsPacked>& a, Y b) -> decltype(a = a op b) { return a = a op b; }
#define __TS_ARITHMETIC(op) __TS_OPERATOR(op, T) __TS_ASSIGNING(op)
#define __TS_SHIFT(op)                                                                                                 \
  template <class X, class Y, __ts_if<(__ts_size<X, Y>() > 1), int> = 0> constexpr auto operator op(X a, Y b) {        \
    typedef __ts_element<X> T;                                                                                         \
    return __ts_map([](T x, __ts_element<Y> y) -> T { return x op (sizeof(T) < 4 ? y & (8 * sizeof(T) - 1) : y); }, a, b); \
  }                                                                                                                    \
  __TS_ASSIGNING(op)
#define __TS_PREFIX(op, Result)                                                                                        \
  template <class T, int N, bool IsPacked> constexpr auto operator op(__ts_vec<T, N, IsPacked> a) {                    \
    return __ts_map([](T x) -> Result { return op x; }, a);                                                            \
  }
#define __TS_STEP(op, by)                                                                                              \
  template <class T, int N, bool IsPacked> auto& operator op(__ts_vec<T, N, IsPacked>& a) { return a += by; }          \
  template <class T, int N, bool IsPacked> auto operator op(__ts_vec<T, N, IsPacked>& a, int) {                        \
    auto old = a;                                                                                                      \
    return a += by, old;                                                                                               \
  }
__TS_ARITHMETIC(+) __TS_ARITHMETIC(-) __TS_ARITHMETIC(*) __TS_ARITHMETIC(/) __TS_ARITHMETIC(%)
__TS_ARITHMETIC(&) __TS_ARITHMETIC(|) __TS_ARITHMETIC(^) __TS_SHIFT(<<) __TS_SHIFT(>>)
__TS_OPERATOR(==, bool) __TS_OPERATOR(!=, bool) __TS_OPERATOR(<, bool) __TS_OPERATOR(<=, bool)
__TS_OPERATOR(>, bool) __TS_OPERATOR(>=, bool) __TS_OPERATOR(&&, bool) __TS_OPERATOR(||, bool)
__TS_PREFIX(+, T) __TS_PREFIX(-, T) __TS_PREFIX(~, T) __TS_PREFIX(!, bool) __TS_STEP(++, 1) __TS_STEP(--, -1)

// Taking each size instantiates the classes once, for all files.
#define __TS_SIZES(F, ...) F(__VA_ARGS__, 2) F(__VA_ARGS__, 3) F(__VA_ARGS__, 4)
#define __TS_TYPES(F) F(bool) F(char) F(uchar) F(short) F(ushort) F(int) F(uint) F(long) F(ulong) F(half) F(bfloat) F(float)
#define __TS_VECTOR_AND_PACKED(T, N)                                                                                   \
  __TS_VECTOR_NAME(T, T, N)                                                                                            \
  typedef __ts_vec<T, N, true> packed_##T##N;                                                                          \
  static_assert(sizeof(packed_##T##N) == N * sizeof(T) && sizeof(T##N) == (N == 3 ? 4 : N) * sizeof(T));
#define __TS_VECTOR_NAMES(T) __TS_SIZES(__TS_VECTOR_AND_PACKED, T)
__TS_TYPES(__TS_VECTOR_NAMES)

template <class To, class From> constexpr To as_type(From from) { return __builtin_bit_cast(To, from); }

namespace metal {
template <class T, int N> using vec = __ts_vec<T, N>;
template <class T, int N> using packed_vec = __ts_vec<T, N, true>;
#define __TS_USING_VECTOR(T, N) using ::T##N, ::packed_##T##N;
#define __TS_USING_VECTORS(T) __TS_SIZES(__TS_USING_VECTOR, T)
__TS_TYPES(__TS_USING_VECTORS)
using ::as_type;
} // namespace metal
