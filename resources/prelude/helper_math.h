// The vector arithmetic of the CUDA samples' header, for a file that comes without it.
#pragma once

#if __has_include_next(<helper_math.h>)
#include_next <helper_math.h>
#else

// The float, int and uint vectors of two to four components.
template <class V> struct __ts_vector;
#define __TS_VECTOR(name, T, count)                                                                                    \
  template <> struct __ts_vector<name##count> {                                                                        \
    typedef T Part;                                                                                                    \
  };                                                                                                                   \
  __TS_INLINE name##count make_##name##count(T x) { return __ts_build<name##count>([&](auto at) { return x; }); }      \
  template <__ts_is_vector V> __TS_BOTH name##count make_##name##count(V v) {                                          \
    return __ts_build<name##count>([&](auto at) { return __ts_part(v, at); });                                         \
  }
template <class V> concept __ts_is_vector = sizeof(typename __ts_vector<V>::Part) != 0;
template <class V> using __ts_part_of = typename __ts_vector<V>::Part;

// A number stands for each component, and a vector has zeros past its end.
template <class V, int At> __TS_BOTH auto __ts_part(V v, std::integral_constant<int, At>) {
  if constexpr (__is_arithmetic(V)) return v;
  else if constexpr (At * 4 >= sizeof(V)) return decltype(v.x)();
  else return (&v.x)[At];
}
template <class V, class Part> __TS_BOTH V __ts_build(Part part) {
  return [&]<int... At>(std::integer_sequence<int, At...>) {
    return V{decltype(V::x)(part(std::integral_constant<int, At>()))...};
  }(std::make_integer_sequence<int, sizeof(V) / 4>());
}

#define __TS_VECTORS_OF(name, T)                                                                                       \
  __TS_VECTOR(name, T, 2) __TS_VECTOR(name, T, 3) __TS_VECTOR(name, T, 4)                                              \
  __TS_INLINE name##3 make_##name##3(name##2 v, T z) { return {v.x, v.y, z}; }                                         \
  __TS_INLINE name##4 make_##name##4(name##3 v, T w) { return {v.x, v.y, v.z, w}; }                                    \
  __TS_INLINE T clamp(T x, T low, T high) { return max(low, min(x, high)); }
__TS_VECTORS_OF(float, float)
__TS_VECTORS_OF(int, int)
__TS_VECTORS_OF(uint, unsigned)

#define __TS_EACH(result) return __ts_build<V>([&](auto at) { return result; })
#define __TS_OF(v) __ts_part(v, at)
#define __TS_VECTOR_OPERATOR(symbol)                                                                                   \
  template <__ts_is_vector V> __TS_BOTH V operator symbol(V a, V b) { __TS_EACH(__TS_OF(a) symbol __TS_OF(b)); }       \
  template <__ts_is_vector V> __TS_BOTH V operator symbol(V a, __ts_part_of<V> b) { __TS_EACH(__TS_OF(a) symbol b); }  \
  template <__ts_is_vector V> __TS_BOTH V operator symbol(__ts_part_of<V> a, V b) { __TS_EACH(a symbol __TS_OF(b)); }  \
  template <__ts_is_vector V> __TS_BOTH void operator symbol##=(V& a, V b) { a = a symbol b; }                         \
  template <__ts_is_vector V> __TS_BOTH void operator symbol##=(V& a, __ts_part_of<V> b) { a = a symbol b; }
__TS_VECTOR_OPERATOR(+)
__TS_VECTOR_OPERATOR(-)
__TS_VECTOR_OPERATOR(*)
__TS_VECTOR_OPERATOR(/)

__TS_INLINE float lerp(float a, float b, float t) { return a + t * (b - a); }
__TS_INLINE float fracf(float x) { return x - floorf(x); }
#define __TS_VECTOR_UNARY(name, function) template <__ts_is_vector V> __TS_BOTH V name(V a) { __TS_EACH(function(__TS_OF(a))); }
#define __TS_VECTOR_BINARY(name) template <__ts_is_vector V> __TS_BOTH V name(V a, V b) { __TS_EACH(name(__TS_OF(a), __TS_OF(b))); }
__TS_VECTOR_UNARY(operator-, -)
__TS_VECTOR_UNARY(floorf, floorf)
__TS_VECTOR_UNARY(fracf, fracf)
__TS_VECTOR_UNARY(fabs, fabs)
__TS_VECTOR_UNARY(abs, abs)
__TS_VECTOR_BINARY(fminf)
__TS_VECTOR_BINARY(fmaxf)
__TS_VECTOR_BINARY(min)
__TS_VECTOR_BINARY(max)
__TS_VECTOR_BINARY(fmodf)

template <__ts_is_vector V> __TS_BOTH V lerp(V a, V b, float t) { return a + t * (b - a); }
template <__ts_is_vector V> __TS_BOTH V clamp(V v, V low, V high) { return max(low, min(v, high)); }
template <__ts_is_vector V> __TS_BOTH V clamp(V v, __ts_part_of<V> low, __ts_part_of<V> high) { __TS_EACH(clamp(__TS_OF(v), low, high)); }
template <__ts_is_vector V> __TS_BOTH __ts_part_of<V> dot(V a, V b) {
  auto sum = a.x * b.x + a.y * b.y;
  if constexpr (sizeof(V) > 8) sum += a.z * b.z;
  if constexpr (sizeof(V) > 12) sum += a.w * b.w;
  return sum;
}
template <__ts_is_vector V> __TS_BOTH float length(V v) { return sqrtf(dot(v, v)); }
template <__ts_is_vector V> __TS_BOTH V normalize(V v) { return v * rsqrtf(dot(v, v)); }
__TS_INLINE float3 reflect(float3 ray, float3 normal) { return ray - 2.0f * normal * dot(normal, ray); }
__TS_INLINE float3 cross(float3 a, float3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
template <class V> __TS_BOTH V __ts_smoothed(V y) { return y * y * (3.0f - 2.0f * y); }
__TS_INLINE float smoothstep(float a, float b, float x) { return __ts_smoothed(clamp((x - a) / (b - a), 0.0f, 1.0f)); }
template <__ts_is_vector V> __TS_BOTH V smoothstep(V a, V b, V x) { return __ts_smoothed(clamp((x - a) / (b - a), 0.0f, 1.0f)); }

#endif
