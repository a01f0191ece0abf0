// The traits that kernels use, on Clang's builtins.
#pragma once

namespace std {

template <class T, T v> struct integral_constant {
  typedef T value_type;
  typedef integral_constant type;
  static constexpr T value = v;
  __TS_BOTH constexpr operator T() const { return v; }
  __TS_BOTH constexpr T operator()() const { return v; }
};
template <bool v> using bool_constant = integral_constant<bool, v>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

#define __TS_TEST(name)                                                                                                \
  template <class T> struct name : bool_constant<__##name(T)> {};                                                      \
  template <class T> constexpr bool name##_v = name<T>::value;
__TS_TEST(is_void)
__TS_TEST(is_integral)
__TS_TEST(is_floating_point)
__TS_TEST(is_arithmetic)
__TS_TEST(is_signed)
__TS_TEST(is_unsigned)
__TS_TEST(is_pointer)
__TS_TEST(is_reference)
__TS_TEST(is_const)
__TS_TEST(is_array)
__TS_TEST(is_enum)
__TS_TEST(is_class)
__TS_TEST(is_empty)
__TS_TEST(is_scalar)
__TS_TEST(is_fundamental)
__TS_TEST(is_pod)
__TS_TEST(is_trivial)
__TS_TEST(is_trivially_copyable)
__TS_TEST(is_standard_layout)
#define __TS_RELATION(name)                                                                                            \
  template <class A, class B> struct name : bool_constant<__##name(A, B)> {};                                          \
  template <class A, class B> constexpr bool name##_v = __##name(A, B);
__TS_RELATION(is_same)
__TS_RELATION(is_base_of)
__TS_RELATION(is_convertible)

#define __TS_CHANGE(name, builtin)                                                                                     \
  template <class T> struct name { typedef builtin(T) type; };                                                         \
  template <class T> using name##_t = typename name<T>::type;
__TS_CHANGE(decay, __decay)
__TS_CHANGE(remove_const, __remove_const)
__TS_CHANGE(remove_volatile, __remove_volatile)
__TS_CHANGE(remove_cv, __remove_cv)
__TS_CHANGE(remove_cvref, __remove_cvref)
__TS_CHANGE(remove_reference, __remove_reference_t)
__TS_CHANGE(remove_pointer, __remove_pointer)
__TS_CHANGE(remove_extent, __remove_extent)
__TS_CHANGE(add_pointer, __add_pointer)
__TS_CHANGE(make_signed, __make_signed)
__TS_CHANGE(make_unsigned, __make_unsigned)
__TS_CHANGE(underlying_type, __underlying_type)
__TS_CHANGE(type_identity, __typeof__)

template <bool c, class T = void> struct enable_if : __ts_enable<c, T> {};
template <bool c, class T = void> using enable_if_t = typename __ts_enable<c, T>::type;
template <bool c, class A, class B> struct conditional { typedef A type; };
template <class A, class B> struct conditional<false, A, B> { typedef B type; };
template <bool c, class A, class B> using conditional_t = typename conditional<c, A, B>::type;
template <class...> using void_t = void;
template <class... Tests> struct conjunction : bool_constant<(Tests::value && ...)> {};
template <class... Tests> struct disjunction : bool_constant<(Tests::value || ...)> {};
template <class... Tests> constexpr bool conjunction_v = conjunction<Tests...>::value;
template <class... Tests> constexpr bool disjunction_v = disjunction<Tests...>::value;
template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};
template <class T> __TS_BOTH T&& declval();

template <class First, class... Rest> struct common_type : decay<First> {};
template <class A, class B, class... Rest> struct common_type<A, B, Rest...> : common_type<decltype(true ? declval<A>() : declval<B>()), Rest...> {};
template <class... Types> using common_type_t = typename common_type<Types...>::type;

template <class T, T... values> struct integer_sequence {
  __TS_BOTH static constexpr size_t size() { return sizeof...(values); }
};
template <size_t... values> using index_sequence = integer_sequence<size_t, values...>;
template <class T, T count> using make_integer_sequence = __make_integer_seq<integer_sequence, T, count>;
template <size_t count> using make_index_sequence = make_integer_sequence<size_t, count>;

} // namespace std
