// convert_T, as_T, and the loads and stores of vectors and fp16 values.
#pragma once

enum __ts_rounding { __ts_default, __ts_rte, __ts_rtz, __ts_rtp, __ts_rtn };

// Moves the nearest value by one step, if it lies on the wrong side of the exact one. `excess` has the sign of its error.
template <__ts_rounding Mode, class To> To __ts_redirect(To nearest, double excess) {
  auto bits = __builtin_bit_cast(__ts_signed<To>, nearest);
  bool isOutside = bits < 0 ? excess < 0 : excess > 0, isInside = bits < 0 ? excess > 0 : excess < 0;
  bool roundsOut = Mode == (bits < 0 ? __ts_rtn : __ts_rtp);
  return __builtin_bit_cast(To, __ts_signed<To>(roundsOut ? bits + isInside : bits - isOutside));
}

template <class To, bool Saturates, __ts_rounding Mode, class From> To __ts_convert(From x) {
  if constexpr (__is_floating_point(To)) {
    To nearest = x;
    if constexpr (Mode <= __ts_rte || sizeof(To) > sizeof(From) || __is_same(To, From)) return nearest;
    else if constexpr (__is_floating_point(From) || sizeof(From) < 8) return __ts_redirect<Mode>(nearest, double(nearest) - x);
    else return __ts_redirect<Mode>(nearest, double(nearest) - double(x & ~From(0xffffffff)) - double(x & 0xffffffff));
  } else if constexpr (__is_floating_point(From)) {
    __ts_wide<From> whole = x;
    if constexpr (Mode == __ts_rte) whole = rint(whole);
    if constexpr (Mode == __ts_rtp) whole = ceil(whole);
    if constexpr (Mode == __ts_rtn) whole = floor(whole);
    // The IR's conversions saturate at 32 and 64 bits, but NaN gives 0 only from a float to 32.
    if constexpr (Saturates && (sizeof(To) == 8 || sizeof(From) == 8)) whole = whole != whole ? 0 : whole;
    if constexpr (Saturates && sizeof(To) < 4) return __ts_convert<To, true, Mode>(int(whole));
    else return whole;
  } else if constexpr (Saturates) {
    constexpr ulong greatest = __ts_greatest<To>();
    constexpr long least = __ts_least<To>();
    if constexpr (ulong(__ts_greatest<From>()) > greatest) x = min(x, From(greatest));
    if constexpr (long(__ts_least<From>()) < least) x = max(x, From(least));
    return x;
  } else {
    return x;
  }
}

template <class To, int Size, bool Saturates, __ts_rounding Mode, class X> __ts_vector<To, Size> __ts_convert_each(X a) {
  static_assert(__ts_size<X>() == Size, "a conversion must keep the number of components");
  typedef __ts_either<__is_same(X, bool), int, __ts_element<X>> From;
  return __ts_map([](From x) { return __ts_convert<To, Saturates, Mode>(x); }, a);
}

#define __TS_MODES(F, name, ...)                                                                                       \
  F(name, __ts_default, __VA_ARGS__) F(name##_rte, __ts_rte, __VA_ARGS__) F(name##_rtz, __ts_rtz, __VA_ARGS__)         \
  F(name##_rtp, __ts_rtp, __VA_ARGS__) F(name##_rtn, __ts_rtn, __VA_ARGS__)
#define __TS_CONVERT(name, Mode, To, Size, Saturates)                                                                  \
  template <class X> __ts_vector<To, Size> name(X a) { return __ts_convert_each<To, Size, Saturates, Mode>(a); }
#define __TS_CONVERSIONS_NAMED(name, To, Size)                                                                         \
  __TS_MODES(__TS_CONVERT, convert_##name, To, Size, false)                                                            \
  __TS_MODES(__TS_CONVERT, convert_##name##_sat, To, Size, true)                                                       \
  template <class X> name as_##name(X a) { return __builtin_bit_cast(name, __ts_either<__is_same(X, bool), int, X>(a)); }
#define __TS_VECTOR_CONVERSIONS(To, Size) __TS_CONVERSIONS_NAMED(To##Size, To, Size)
#define __TS_CONVERSIONS_TO(To) __TS_CONVERSIONS_NAMED(To, To, 1) __TS_SIZES(__TS_VECTOR_CONVERSIONS, To)
__TS_TYPES(__TS_CONVERSIONS_TO)

// The address need only be aligned to a component, so each is an access of its own.
template <class To, class T, int... I> __ts_vector<To, sizeof...(I)> __ts_load(const T* from, __ts_sequence<int, I...>) {
  return {To(from[I])...};
}
template <__ts_rounding Mode, class V, class T, int... I> void __ts_store(V v, T* to, __ts_sequence<int, I...>) {
  ((to[I] = __ts_convert<__ts_plain<T>, false, Mode>(__ts_shape<V>::template at<I>(v))), ...);
}
#define __TS_LOAD(name, To, T, Size, Stride)                                                                           \
  template <class P> auto name(size_t place, const P* from) {                                                          \
    return __ts_load<To>((const T*)from + place * Stride, __ts_up_to<Size>());                                         \
  }
#define __TS_STORE(name, Mode, V, T, Size, Stride)                                                                     \
  template <class X, class P> void name(X a, size_t place, P* to) {                                                    \
    __ts_store<Mode>(V(a), (T*)to + place * Stride, __ts_up_to<Size>());                                               \
  }
#define __TS_HALF_ACCESSES(suffix, Size)                                                                               \
  __TS_LOAD(vload_half##suffix, float, half, Size, Size)                                                               \
  __TS_LOAD(vloada_half##suffix, float, half, Size, (Size == 3 ? 4 : Size))                                            \
  __TS_MODES(__TS_STORE, vstore_half##suffix, X, half, Size, Size)                                                     \
  __TS_MODES(__TS_STORE, vstorea_half##suffix, X, half, Size, (Size == 3 ? 4 : Size))
#define __TS_ACCESSES(unused, Size)                                                                                    \
  __TS_LOAD(vload##Size, __ts_plain<P>, P, Size, Size)                                                                 \
  __TS_STORE(vstore##Size, __ts_default, __ts_of_size##Size<P>, P, Size, Size)                                         \
  __TS_HALF_ACCESSES(Size, Size)
#define __TS_OF_SIZE(unused, Size) template <class P> using __ts_of_size##Size = __ts_vector<__ts_plain<P>, Size>;
__TS_SIZES(__TS_OF_SIZE, )
__TS_SIZES(__TS_ACCESSES, )
__TS_HALF_ACCESSES(, 1)
