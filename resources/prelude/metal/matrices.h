// Matrices of column vectors, in namespace metal.
#pragma once

template <class T, int Columns, int Rows = Columns> struct matrix {
  typedef vec<T, Rows> Column;
  Column columns[Columns];

  matrix() = default;
  template <class A, __ts_if<__ts_shape<A>::size == 1, int> = 0>
  constexpr matrix(A diagonal) : matrix(__ts_up_to<Columns>(), [=](auto column) {
    return generate([=](auto row) { return row == column ? T(diagonal) : T(0); }, __ts_up_to<Rows>());
  }) {}
  constexpr matrix(Column a, Column b) : columns{a, b} { static_assert(Columns == 2); }
  constexpr matrix(Column a, Column b, Column c) : columns{a, b, c} { static_assert(Columns == 3); }
  constexpr matrix(Column a, Column b, Column c, Column d) __attribute__((enable_if(Columns == 4, ""))) : columns{a, b, c, d} {}
  template <class... A, __ts_if<sizeof...(A) == Columns * Rows && ((__ts_shape<A>::size == 1) && ...), int> = 0>
  constexpr matrix(A... a) : matrix(__ts_up_to<Columns>(), [=](auto column) {
    return generate([=](auto row) { return T(__ts_pick<decltype(column)::value * Rows + decltype(row)::value>(a...)); },
                    __ts_up_to<Rows>());
  }) {}
  template <class U>
  explicit constexpr matrix(matrix<U, Columns, Rows> m) : matrix(__ts_up_to<Columns>(), [&](auto column) {
    return Column(m.columns[column.value]);
  }) {}
  // Each column is what a function makes of its number.
  template <int... I, class F> constexpr matrix(__ts_sequence<int, I...>, F f) : columns{f(integral_constant<int, I>())...} {}

  template <class F, int... I> static constexpr Column generate(F f, __ts_sequence<int, I...>) {
    return {f(integral_constant<int, I>())...};
  }
  template <class I> constexpr Column& operator[](I at) { return columns[at]; }
  template <class I> constexpr const Column& operator[](I at) const { return columns[at]; }
};

#define __TS_OF_MATRIX template <class T, int C, int R>
#define __TS_WITH_SCALAR template <class T, int C, int R, class S, __ts_if<__ts_shape<S>::size == 1, int> = 0>
#define __TS_COLUMNS(count, column) {__ts_up_to<count>(), [&](auto at) { constexpr int i = at.value; return column; }}
__TS_OF_MATRIX matrix<T, C, R> operator+(matrix<T, C, R> a, matrix<T, C, R> b) { return __TS_COLUMNS(C, a[i] + b[i]); }
__TS_OF_MATRIX matrix<T, C, R> operator-(matrix<T, C, R> a, matrix<T, C, R> b) { return __TS_COLUMNS(C, a[i] - b[i]); }
__TS_OF_MATRIX matrix<T, C, R> operator-(matrix<T, C, R> a) { return __TS_COLUMNS(C, -a[i]); }
__TS_WITH_SCALAR matrix<T, C, R> operator*(matrix<T, C, R> a, S b) { return __TS_COLUMNS(C, a[i] * b); }
__TS_WITH_SCALAR matrix<T, C, R> operator*(S a, matrix<T, C, R> b) { return b * a; }
__TS_WITH_SCALAR matrix<T, C, R> operator/(matrix<T, C, R> a, S b) { return __TS_COLUMNS(C, a[i] / b); }
template <class T, int C, int R, int... I> vec<T, R> __ts_combine(matrix<T, C, R> m, vec<T, C> v, __ts_sequence<int, I...>) {
  return (... + (m[I] * v[I]));
}
__TS_OF_MATRIX vec<T, R> operator*(matrix<T, C, R> m, __ts_if<true, vec<T, C>> v) { return __ts_combine(m, v, __ts_up_to<C>()); }
__TS_OF_MATRIX vec<T, C> operator*(__ts_if<true, vec<T, R>> v, matrix<T, C, R> m) {
  return matrix<T, R, C>::generate([&](auto at) { return dot(v, m[at.value]); }, __ts_up_to<C>());
}
template <class T, int C, int K, int R> matrix<T, C, R> operator*(matrix<T, K, R> a, matrix<T, C, K> b) {
  return __TS_COLUMNS(C, a * b[i]);
}
#define __TS_MATRIX_ASSIGNING(op)                                                                                      \
  template <class T, int C, int R, class Y> matrix<T, C, R>& operator op##=(matrix<T, C, R>& a, Y b) { return a = a op b; }
__TS_MATRIX_ASSIGNING(+) __TS_MATRIX_ASSIGNING(-) __TS_MATRIX_ASSIGNING(*) __TS_MATRIX_ASSIGNING(/)
template <class T, int N> vec<T, N>& operator*=(vec<T, N>& v, matrix<T, N, N> m) { return v = v * m; }

__TS_OF_MATRIX matrix<T, R, C> transpose(matrix<T, C, R> m) {
  return __TS_COLUMNS(R, (matrix<T, R, C>::generate([&](auto column) { return m[column.value][i]; }, __ts_up_to<C>())));
}
template <class T> T determinant(matrix<T, 2, 2> m) { return m[0].x * m[1].y - m[1].x * m[0].y; }
template <class T> T determinant(matrix<T, 3, 3> m) { return dot(m[0], cross(m[1], m[2])); }
template <class T> T determinant(matrix<T, 4, 4> m) {
  const auto minor = [&](int a, int b, int c) { return dot(m[a].yzw, cross(m[b].yzw, m[c].yzw)); };
  return m[0].x * minor(1, 2, 3) - m[1].x * minor(0, 2, 3) + m[2].x * minor(0, 1, 3) - m[3].x * minor(0, 1, 2);
}

#define __TS_MATRIX_NAME(T, C, R) typedef matrix<T, C, R> T##C##x##R;
#define __TS_MATRIX_NAMES(F, T) __TS_SIZES(F, T, 2) __TS_SIZES(F, T, 3) __TS_SIZES(F, T, 4)
__TS_MATRIX_NAMES(__TS_MATRIX_NAME, float)
__TS_MATRIX_NAMES(__TS_MATRIX_NAME, half)
__TS_MATRIX_NAMES(__TS_MATRIX_NAME, bfloat)
