// What OpenCL's and Metal's preludes start with. Both are read as C++17, with the address spaces taken out of the types:
// the front end follows each pointer to its buffer anyway. CUDA's scalar functions are reused from a namespace.
#pragma once

#include "../tilescope/annotations.h"

namespace __ts_cuda {
#include "../tilescope/c_library.h"
#include "../tilescope/integers.h"
#include "../tilescope/maths.h"
#include "../tilescope/error_function.h"
#include "../tilescope/rare_maths.h"
} // namespace __ts_cuda

// The front end finds kernels by the token __global__.
#define __TS_KERNEL __attribute__((__global__))
#define __TS_SHARED __attribute__((annotate("space:shared")))
#define __TS_CONSTANT const __attribute__((annotate("space:constant")))

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong, size_t, uintptr_t;
typedef long ptrdiff_t, intptr_t;

#define MAXFLOAT FLT_MAX
#define HALF_MAX half(0x1.ffcp15f)
#define HALF_MIN half(0x1p-14f)
#define HALF_EPSILON half(0x1p-10f)
#define M_E_F 2.718281828f
#define M_LOG2E_F 1.442695041f
#define M_LOG10E_F 0.434294482f
#define M_LN2_F 0.693147181f
#define M_LN10_F 2.302585093f
#define M_PI_F 3.141592654f
#define M_PI_2_F 1.570796327f
#define M_PI_4_F 0.785398163f
#define M_1_PI_F 0.318309886f
#define M_2_PI_F 0.636619772f
#define M_2_SQRTPI_F 1.128379167f
#define M_SQRT2_F 1.414213562f
#define M_SQRT1_2_F 0.707106781f

template <bool Test, class T = void> using __ts_if = typename __ts_enable<Test, T>::type;
template <bool, class T, class> struct __ts_choose { typedef T type; };
template <class T, class U> struct __ts_choose<false, T, U> { typedef U type; };
template <bool Test, class T, class U> using __ts_either = typename __ts_choose<Test, T, U>::type;
template <class, int...> struct __ts_sequence {};
template <int N> using __ts_up_to = __make_integer_seq<__ts_sequence, int, N>;

// A type without its qualifiers and address space.
template <class T> T __ts_copy(T);
template <class T> using __ts_plain = decltype(__ts_copy(*(T*)0));

template <class T> using __ts_signed =
    __ts_either<sizeof(T) == 1, char, __ts_either<sizeof(T) == 2, short, __ts_either<sizeof(T) == 4, int, long>>>;
template <class T> using __ts_unsigned = __make_unsigned(__ts_signed<T>);
template <class T> constexpr T __ts_least() { return __is_signed(T) ? T(1ul << (8 * sizeof(T) - 1)) : 0; }
template <class T> constexpr T __ts_greatest() { return T(~__ts_least<T>()); }

// Each platform specialises these two for its vectors.
template <class T> struct __ts_shape {
  typedef T element;
  static constexpr int size = __is_arithmetic(T) || __is_enum(T) ? 1 : 0;
  template <int> static constexpr T at(T x) { return x; }
};
template <class T, int N> struct __ts_vector_type;
template <class T> struct __ts_vector_type<T, 1> { typedef T type; };

template <class V> using __ts_element = typename __ts_shape<V>::element;
template <class T, int N> using __ts_vector = typename __ts_vector_type<T, N>::type;

// The size that numbers and vectors have together, or 0 if they do not fit.
template <class... A> constexpr int __ts_size() {
  int size = 1;
  ((size = __ts_shape<A>::size == 1 ? size : size == 1 || size == __ts_shape<A>::size ? __ts_shape<A>::size : 0), ...);
  return size;
}

// The type in which a function computes: that of a vector's components, or else the scalars' common one. A
// comparison is a bool here, but an int in C.
template <class A, class... More> constexpr auto __ts_common(A a, More... more) {
  if constexpr (__ts_shape<A>::size > 1) return __ts_element<A>();
  else if constexpr (__ts_size<More...>() > 1) return __ts_common(more...);
  else if constexpr (!__is_enum(A) && !__is_same(A, bool) && (__is_same(A, More) && ...)) return a;
  else return (+a + ... + more);
}
template <class... A> using __ts_number = decltype(__ts_common(A()...));
// The same for a function that has no overloads for narrow integers.
template <class... A> using __ts_promoted = __ts_either<__ts_size<A...>() == 1 && __is_integral(__ts_number<A...>), decltype(+__ts_number<A...>()), __ts_number<A...>>;

template <int I, class F, class... A> constexpr auto __ts_apply_at(F f, A... a) {
  return f(__ts_shape<A>::template at<I>(a)...);
}
template <class F, int... I, class... A> constexpr auto __ts_apply_each(F f, __ts_sequence<int, I...>, A... a) {
  return __ts_vector<decltype(__ts_apply_at<0>(f, a...)), sizeof...(I)>{__ts_apply_at<I>(f, a...)...};
}
// Applies a function of numbers to each component, and repeats the arguments that are scalars.
template <class F, class... A> constexpr auto __ts_map(F f, A... a) {
  if constexpr (__ts_size<A...>() == 1) return f(a...);
  else return __ts_apply_each(f, __ts_up_to<__ts_size<A...>()>(), a...);
}

template <class F, class V, int... I> auto __ts_reduce_components_each(F f, V v, __ts_sequence<int, 0, I...>) {
  __ts_element<V> result = __ts_shape<V>::template at<0>(v);
  ((result = f(result, __ts_shape<V>::template at<I>(v))), ...);
  return result;
}
// Combines the components from the first to the last.
template <class F, class V> auto __ts_reduce_components(F f, V v) {
  return __ts_reduce_components_each(f, v, __ts_up_to<__ts_shape<V>::size>());
}

// The heads of functions of one, two and three numbers or vectors.
#define __TS_OF1 template <class X, __ts_if<__ts_size<X>() != 0, int> = 0>
#define __TS_OF2 template <class X, class Y, __ts_if<__ts_size<X, Y>() != 0, int> = 0>
#define __TS_OF3 template <class X, class Y, class Z, __ts_if<__ts_size<X, Y, Z>() != 0, int> = 0>

// A function whose body sees the components x, y and z as the type T, which `Kind` chooses, and gives a `Result`.
#define __TS_EACH1(name, Kind, Result, ...)                                                                            \
  __TS_OF1 auto name(X a) {                                                                                            \
    typedef Kind<X> T;                                                                                                 \
    return __ts_map([](T x) -> Result { __VA_ARGS__; }, a);                                                            \
  }
#define __TS_EACH2(name, Kind, Result, ...)                                                                            \
  __TS_OF2 auto name(X a, Y b) {                                                                                       \
    typedef Kind<X, Y> T;                                                                                              \
    return __ts_map([](T x, T y) -> Result { __VA_ARGS__; }, a, b);                                                    \
  }
#define __TS_EACH3(name, Kind, Result, ...)                                                                            \
  __TS_OF3 auto name(X a, Y b, Z c) {                                                                                  \
    typedef Kind<X, Y, Z> T;                                                                                           \
    return __ts_map([](T x, T y, T z) -> Result { __VA_ARGS__; }, a, b, c);                                            \
  }

// The names of a type's vectors end in their sizes.
#define __TS_VECTOR_NAME(name, T, N) typedef __ts_vector<T, N> name##N;
