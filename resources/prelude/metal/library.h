// Type traits, limits and arrays, in namespace metal.
#pragma once

template <class T, T Value> struct integral_constant {
  typedef T value_type;
  typedef integral_constant type;
  static constexpr T value = Value;
  constexpr operator T() const { return Value; }
  constexpr T operator()() const { return Value; }
};
template <bool Value> using bool_constant = integral_constant<bool, Value>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

template <bool Test, class T = void> struct enable_if : __ts_enable<Test, T> {};
template <bool Test, class T = void> using enable_if_t = __ts_if<Test, T>;
template <bool Test, class T, class U> struct conditional : __ts_choose<Test, T, U> {};
template <bool Test, class T, class U> using conditional_t = __ts_either<Test, T, U>;
template <class...> using void_t = void;
template <class T> T&& declval();

#define __TS_TRAIT(name, test)                                                                                         \
  template <class T> struct name : bool_constant<test> {};                                                             \
  template <class T> constexpr bool name##_v = name<T>::value;
#define __TS_RELATION(name)                                                                                            \
  template <class T, class U> struct name : bool_constant<__##name(T, U)> {};                                          \
  template <class T, class U> constexpr bool name##_v = name<T, U>::value;
#define __TS_TRANSFORM(name, result)                                                                                   \
  template <class T> struct name { typedef result(T) type; };                                                          \
  template <class T> using name##_t = typename name<T>::type;
// As in Metal, what a vector is made of decides.
__TS_TRAIT(is_integral, __is_integral(__ts_element<__remove_cv(T)>))
__TS_TRAIT(is_floating_point, __is_floating_point(__ts_element<__remove_cv(T)>))
__TS_TRAIT(is_arithmetic, __is_arithmetic(__ts_element<__remove_cv(T)>))
__TS_TRAIT(is_signed, __is_signed(__ts_element<__remove_cv(T)>))
__TS_TRAIT(is_unsigned, __is_unsigned(__ts_element<__remove_cv(T)>))
__TS_TRAIT(is_scalar, __is_scalar(T)) __TS_TRAIT(is_void, __is_void(T)) __TS_TRAIT(is_pointer, __is_pointer(T))
__TS_TRAIT(is_const, __is_const(T)) __TS_TRAIT(is_enum, __is_enum(T)) __TS_TRAIT(is_class, __is_class(T))
__TS_RELATION(is_same) __TS_RELATION(is_convertible) __TS_RELATION(is_base_of)
__TS_TRANSFORM(remove_cv, __remove_cv) __TS_TRANSFORM(remove_const, __remove_const)
__TS_TRANSFORM(remove_reference, __remove_reference_t) __TS_TRANSFORM(remove_pointer, __remove_pointer)
__TS_TRANSFORM(make_signed, __make_signed) __TS_TRANSFORM(make_unsigned, __make_unsigned) __TS_TRANSFORM(decay, __decay)

template <class T> struct numeric_limits {
  static constexpr bool is_specialized = __is_integral(T), is_integer = is_specialized, is_signed = __is_signed(T);
  static constexpr bool has_infinity = false, has_quiet_NaN = false;
  static constexpr int digits = __is_same(T, bool) ? 1 : 8 * sizeof(T) - is_signed;
  static constexpr T min() { if constexpr (is_integer) return __ts_least<T>(); else return T(); }
  static constexpr T max() { if constexpr (is_integer) return __ts_greatest<T>(); else return T(); }
  static constexpr T lowest() { return min(); }
  static constexpr T epsilon() { return T(); }
  static constexpr T infinity() { return T(); }
  static constexpr T quiet_NaN() { return T(); }
};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};
#define __TS_FLOAT_LIMITS(T, precision, least, greatest)                                                               \
  template <> struct numeric_limits<T> {                                                                               \
    static constexpr bool is_specialized = true, is_integer = false, is_signed = true;                                 \
    static constexpr bool has_infinity = true, has_quiet_NaN = true;                                                   \
    static constexpr int digits = precision;                                                                           \
    static constexpr T min() { return least; }                                                                         \
    static constexpr T max() { return greatest; }                                                                      \
    static constexpr T lowest() { return -greatest; }                                                                  \
    static constexpr T epsilon() { return 2.0f / (1 << precision); }                                                   \
    static constexpr T denorm_min() { return least * float(epsilon()); }                                               \
    static constexpr T infinity() { return INFINITY; }                                                                 \
    static constexpr T quiet_NaN() { return NAN; }                                                                     \
  };
__TS_FLOAT_LIMITS(float, 24, FLT_MIN, FLT_MAX)
__TS_FLOAT_LIMITS(half, 11, 0x1p-14f, 0x1.ffcp15f)
__TS_FLOAT_LIMITS(bfloat, 8, FLT_MIN, 0x1.fep127f)

template <class T, size_t N> struct array {
  T __elements[N];

  template <class I> constexpr T& operator[](I at) { return __elements[at]; }
  template <class I> constexpr const T& operator[](I at) const { return __elements[at]; }
  constexpr size_t size() const { return N; }
  constexpr T* data() { return __elements; }
  constexpr const T* data() const { return __elements; }
  constexpr T* begin() { return __elements; }
  constexpr const T* begin() const { return __elements; }
  constexpr T* end() { return __elements + N; }
  constexpr const T* end() const { return __elements + N; }
};
