// Barriers, and the functions across a SIMD-group or a quad, in namespace metal.
#pragma once

enum class mem_flags { mem_none, mem_device, mem_threadgroup, mem_texture = 4, mem_threadgroup_imageblock = 8 };
constexpr mem_flags operator|(mem_flags a, mem_flags b) { return mem_flags(int(a) | int(b)); }
enum thread_scope { thread_scope_thread, thread_scope_simdgroup, thread_scope_threadgroup, thread_scope_device };

inline void threadgroup_barrier(mem_flags) { __ts_barrier(); }
inline void simdgroup_barrier(mem_flags) { __ts_warp_barrier(__ts_active()); }
inline void atomic_thread_fence(mem_flags, memory_order, thread_scope = thread_scope_device) { __ts_fence(); }
template <class T> using atomic = __ts_atomic<T>;

#define __TS_SHUFFLE(name, kind, width)                                                                                \
  __TS_OF1 X name(X x, ushort lane) { return __ts_shuffle_##kind(__ts_active(), x, lane, width); }
#define __TS_SHUFFLES(group, width)                                                                                    \
  __TS_SHUFFLE(group##_shuffle, index, width) __TS_SHUFFLE(group##_broadcast, index, width)                            \
  __TS_SHUFFLE(group##_shuffle_xor, xor, width)                                                                        \
  __TS_SHUFFLE(group##_shuffle_up, up, width) __TS_SHUFFLE(group##_shuffle_down, down, width)                          \
  __TS_OF1 X group##_shuffle_rotate_up(X x, ushort by) { return group##_shuffle(x, (__ts_lane() - by) % width); }      \
  __TS_OF1 X group##_shuffle_rotate_down(X x, ushort by) { return group##_shuffle(x, (__ts_lane() + by) % width); }    \
  __TS_OF1 X group##_shuffle_and_fill_up(X x, __ts_if<true, X> filling, ushort by, ushort size = width) {              \
    return __ts_shift_in(x, filling, -by, size);                                                                       \
  }                                                                                                                    \
  __TS_OF1 X group##_shuffle_and_fill_down(X x, __ts_if<true, X> filling, ushort by, ushort size = width) {            \
    return __ts_shift_in(x, filling, by, size);                                                                        \
  }
// What is shifted out of the filling's end comes in at the other.
template <class X> X __ts_shift_in(X x, X filling, int by, int size) {
  int place = __ts_lane() % size + by;
  uint from = __ts_lane() / size * size + (place & (size - 1));
  X own = __ts_shuffle_index(__ts_active(), x, from), filled = __ts_shuffle_index(__ts_active(), filling, from);
  return place >= 0 && place < size ? own : filled;
}
__TS_SHUFFLES(simd, 32)
__TS_SHUFFLES(quad, 4)
__TS_OF1 X simd_broadcast_first(X x) { return simd_broadcast(x, __ts_first_of(__ts_active())); }
inline bool simd_is_first() { return __ts_lane() == __ts_first_of(__ts_active()); }

// A thread of the quad that is not active counts as absent.
template <class X, class Combine> X __ts_quad_reduce(X x, Combine combine) {
  uint active = __ts_active();
  X total = x;
  for (uint distance = 1; distance < 4; ++distance) {
    X other = __ts_shuffle_xor(active, x, distance);
    if (active >> (__ts_lane() ^ distance) & 1) total = combine(total, other);
  }
  return total;
}
// Metal has no reductions of bool, so a comparison is promoted.
template <class X> using __ts_counted = __ts_either<__is_same(X, bool), int, X>;
#define __TS_REDUCTION(name, Combine)                                                                                  \
  __TS_OF1 auto simd_##name(X x) { return __ts_warp_reduce(__ts_counted<X>(x), Combine()); }                           \
  __TS_OF1 auto quad_##name(X x) { return __ts_quad_reduce(__ts_counted<X>(x), Combine()); }
__TS_REDUCTION(sum, __ts_plus) __TS_REDUCTION(product, __ts_times)
__TS_REDUCTION(min, __ts_lesser) __TS_REDUCTION(max, __ts_greater)
__TS_REDUCTION(and, __ts_and) __TS_REDUCTION(or, __ts_or) __TS_REDUCTION(xor, __ts_xor)
#define __TS_SCANS(name, Combine, identity)                                                                            \
  __TS_OF1 auto simd_prefix_inclusive_##name(X x) { return __ts_warp_scan<true, __ts_counted<X>>(x, Combine(), identity); } \
  __TS_OF1 auto simd_prefix_exclusive_##name(X x) { return __ts_warp_scan<false, __ts_counted<X>>(x, Combine(), identity); }
__TS_SCANS(sum, __ts_plus, 0)
__TS_SCANS(product, __ts_times, 1)

struct simd_vote {
  typedef ulong vote_t;
  vote_t __bits;

  explicit constexpr simd_vote(vote_t bits = 0) : __bits(bits) {}
  explicit constexpr operator vote_t() const { return __bits; }
  bool any() const { return uint(__bits) != 0; }
  bool all() const { return uint(__bits) == ~0u; }
};
inline simd_vote simd_ballot(bool vote) { return simd_vote(__ts_ballot(__ts_active(), vote)); }
inline simd_vote simd_active_threads_mask() { return simd_vote(__ts_active()); }
inline bool simd_any(bool vote) { return __ts_ballot(__ts_active(), vote) != 0; }
inline bool simd_all(bool vote) { return __ts_ballot(__ts_active(), !vote) == 0; }

// The compiler's builtins behind these functions, with which libraries add overloads for their own types.
#define __TS_GROUP_BUILTIN(name) template <class... A> auto __metal_simd_##name(A... a) { return simd_##name(a...); }
__TS_GROUP_BUILTIN(broadcast) __TS_GROUP_BUILTIN(shuffle) __TS_GROUP_BUILTIN(shuffle_xor)
__TS_GROUP_BUILTIN(shuffle_up) __TS_GROUP_BUILTIN(shuffle_rotate_up) __TS_GROUP_BUILTIN(shuffle_and_fill_up)
__TS_GROUP_BUILTIN(shuffle_down) __TS_GROUP_BUILTIN(shuffle_rotate_down) __TS_GROUP_BUILTIN(shuffle_and_fill_down)
__TS_GROUP_BUILTIN(sum) __TS_GROUP_BUILTIN(product) __TS_GROUP_BUILTIN(min) __TS_GROUP_BUILTIN(max) __TS_GROUP_BUILTIN(xor)
__TS_GROUP_BUILTIN(prefix_inclusive_sum) __TS_GROUP_BUILTIN(prefix_inclusive_product)
__TS_GROUP_BUILTIN(prefix_exclusive_sum) __TS_GROUP_BUILTIN(prefix_exclusive_product)
inline ushort __metal_get_simdgroup_size(ushort) { return 32; }

// An 8 x 8 matrix that a SIMD-group holds, two neighbours of a row in each thread. Metal does not say which two;
// libraries that read them rely on this layout, which is the hardware's.
inline uint __ts_matrix_row() { return (__ts_lane() >> 2 & 4) + (__ts_lane() >> 1 & 3); }
inline uint __ts_matrix_column() { return (__ts_lane() >> 1 & 4) + (__ts_lane() << 1 & 2); }

template <class T, int Columns, int Rows = Columns> struct simdgroup_matrix {
  static_assert(Columns == 8 && Rows == 8, "a SIMD-group matrix must be 8 x 8");
  vec<T, 2> __pair;

  simdgroup_matrix() = default;
  simdgroup_matrix(T diagonal)
      : __pair(__ts_matrix_row() == __ts_matrix_column() ? diagonal : T(0),
               __ts_matrix_row() == __ts_matrix_column() + 1 ? diagonal : T(0)) {}
  vec<T, 2>& thread_elements() { return __pair; }
  const vec<T, 2>& thread_elements() const { return __pair; }
};
typedef simdgroup_matrix<float, 8> simdgroup_float8x8;
typedef simdgroup_matrix<half, 8> simdgroup_half8x8;
typedef simdgroup_matrix<bfloat, 8> simdgroup_bfloat8x8;

template <class T, int Columns, int Rows = Columns> simdgroup_matrix<T, Columns, Rows> make_filled_simdgroup_matrix(T x) {
  simdgroup_matrix<T, Columns, Rows> filled;
  filled.__pair = x;
  return filled;
}
inline ulong __ts_matrix_place(uint second, ulong stride, ulong2 origin, bool isTransposed) {
  uint row = __ts_matrix_row(), column = __ts_matrix_column() + second;
  return (origin.y + (isTransposed ? column : row)) * stride + origin.x + (isTransposed ? row : column);
}
template <class T> void simdgroup_load(simdgroup_matrix<T, 8>& m, const T* from, ulong stride = 8, ulong2 origin = 0,
                                       bool isTransposed = false) {
  m.__pair = {from[__ts_matrix_place(0, stride, origin, isTransposed)], from[__ts_matrix_place(1, stride, origin, isTransposed)]};
}
template <class T> void simdgroup_store(simdgroup_matrix<T, 8> m, T* to, ulong stride = 8, ulong2 origin = 0,
                                        bool isTransposed = false) {
  to[__ts_matrix_place(0, stride, origin, isTransposed)] = m.__pair.x;
  to[__ts_matrix_place(1, stride, origin, isTransposed)] = m.__pair.y;
}
// Bits 1, 2 and 4 of a lane give its row, and bits 0 and 3 its pair of columns.
template <class D, class A, class B, class C>
void simdgroup_multiply_accumulate(simdgroup_matrix<D, 8>& d, simdgroup_matrix<A, 8> a, simdgroup_matrix<B, 8> b,
                                   simdgroup_matrix<C, 8> c) {
  float2 sum(c.__pair);
  for (uint pair = 0; pair < 4; ++pair) {
    float2 left(__ts_shuffle_index(~0u, a.__pair, (__ts_lane() & 22) | (pair & 1) | (pair & 2) << 2));
    uint upper = (__ts_lane() & 9) | (pair & 1) << 2 | (pair & 2) << 3;
    sum += left.x * float2(__ts_shuffle_index(~0u, b.__pair, upper));
    sum += left.y * float2(__ts_shuffle_index(~0u, b.__pair, upper | 2));
  }
  d.__pair = vec<D, 2>(sum);
}
template <class D, class A, class B> void simdgroup_multiply(simdgroup_matrix<D, 8>& d, simdgroup_matrix<A, 8> a, simdgroup_matrix<B, 8> b) {
  simdgroup_multiply_accumulate(d, a, b, make_filled_simdgroup_matrix<D, 8>(0));
}
template <class T> simdgroup_matrix<T, 8> operator*(simdgroup_matrix<T, 8> a, simdgroup_matrix<T, 8> b) {
  return simdgroup_multiply(a, a, b), a;
}
