// Work-items, work-groups and sub-groups, their barriers, and atomics. A launch has no global offset.
#pragma once

// Beyond the third dimension there is one work-item.
#define __TS_WORK_ITEM(name, beyond, value)                                                                            \
  inline size_t name(uint dimension) __attribute__((enable_if(dimension < 3, ""))) { return value; }                   \
  inline size_t name(uint dimension) { return dimension < 3 ? value : beyond; }
#define __TS_ALONG(position) size_t(((const uint*)&position)[dimension])
__TS_WORK_ITEM(get_local_id, 0, __TS_ALONG(__ts_thread))
__TS_WORK_ITEM(get_group_id, 0, __TS_ALONG(__ts_block))
__TS_WORK_ITEM(get_local_size, 1, __TS_ALONG(__ts_block_size))
__TS_WORK_ITEM(get_enqueued_local_size, 1, __TS_ALONG(__ts_block_size))
__TS_WORK_ITEM(get_num_groups, 1, __TS_ALONG(__ts_grid_size))
__TS_WORK_ITEM(get_global_id, 0, __TS_ALONG(__ts_block) * __TS_ALONG(__ts_block_size) + __TS_ALONG(__ts_thread))
__TS_WORK_ITEM(get_global_size, 1, __TS_ALONG(__ts_grid_size) * __TS_ALONG(__ts_block_size))
inline size_t get_global_offset(uint) { return 0; }
inline size_t get_local_linear_id() { return __ts_rank(); }
inline size_t get_global_linear_id() {
  return (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
}
__TS_REFUSE("a cuTile launch always has three dimensions", "Pass the number of dimensions as a kernel parameter.")
uint get_work_dim();

typedef uint cl_mem_fence_flags;
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#define CLK_IMAGE_MEM_FENCE 4
enum memory_scope {
  memory_scope_work_item, memory_scope_work_group, memory_scope_device, memory_scope_all_svm_devices,
  memory_scope_all_devices = memory_scope_all_svm_devices, memory_scope_sub_group
};

inline void barrier(cl_mem_fence_flags) { __ts_barrier(); }
inline void work_group_barrier(cl_mem_fence_flags, memory_scope = memory_scope_work_group) { __ts_barrier(); }
inline void sub_group_barrier(cl_mem_fence_flags, memory_scope = memory_scope_sub_group) { __ts_warp_barrier(__ts_active()); }
inline void mem_fence(cl_mem_fence_flags) { __ts_fence(); }
inline void read_mem_fence(cl_mem_fence_flags) { __ts_fence(); }
inline void write_mem_fence(cl_mem_fence_flags) { __ts_fence(); }
inline void atomic_work_item_fence(cl_mem_fence_flags, memory_order, memory_scope) { __ts_fence(); }

#define __TS_LEGACY_UPDATE(name, operation)                                                                            \
  template <class T> __ts_plain<T> name(volatile T* at, __ts_plain<T> x) { return __ts_atomic_##operation(at, x); }
#define __TS_LEGACY_ATOMICS(prefix)                                                                                    \
  __TS_LEGACY_UPDATE(prefix##add, add) __TS_LEGACY_UPDATE(prefix##sub, sub) __TS_LEGACY_UPDATE(prefix##xchg, exchange) \
  __TS_LEGACY_UPDATE(prefix##min, min) __TS_LEGACY_UPDATE(prefix##max, max)                                            \
  __TS_LEGACY_UPDATE(prefix##and, and) __TS_LEGACY_UPDATE(prefix##or, or) __TS_LEGACY_UPDATE(prefix##xor, xor)         \
  template <class T> __ts_plain<T> prefix##inc(volatile T* at) { return prefix##add(at, 1); }                          \
  template <class T> __ts_plain<T> prefix##dec(volatile T* at) { return prefix##add(at, -1); }                         \
  template <class T> __ts_plain<T> prefix##cmpxchg(volatile T* at, __ts_plain<T> expected, __ts_plain<T> desired) {    \
    return __ts_atomic_cas(at, expected, desired);                                                                     \
  }
__TS_LEGACY_ATOMICS(atomic_)
__TS_LEGACY_ATOMICS(atom_)
typedef __ts_atomic<double> atomic_double;
template <class T> void atomic_init(volatile __ts_atomic<T>* at, __ts_if<true, T> x) { *(T*)at = x; }

inline uint get_max_sub_group_size() { return min(__ts_threads(), 32u); }
inline uint get_sub_group_size() { return __ts_threads() % 32 == 0 ? 32 : min(__ts_threads() - __ts_warp() * 32, 32u); }
inline uint get_num_sub_groups() { return __ts_warps(); }
inline uint get_enqueued_num_sub_groups() { return __ts_warps(); }
inline uint get_sub_group_id() { return __ts_warp(); }
inline uint get_sub_group_local_id() { return __ts_lane(); }

inline int sub_group_any(int vote) { return __ts_ballot(__ts_active(), vote) != 0; }
inline int sub_group_all(int vote) { return __ts_ballot(__ts_active(), !vote) == 0; }
inline uint4 sub_group_ballot(int vote) { return {__ts_ballot(__ts_active(), vote), 0, 0, 0}; }
inline int sub_group_elect() { return __ts_lane() == __ts_first_of(__ts_active()); }
#define __TS_SHUFFLE(name, kind) template <class T> T name(T x, uint lane) { return __ts_shuffle_##kind(__ts_active(), x, lane); }
__TS_SHUFFLE(sub_group_broadcast, index) __TS_SHUFFLE(sub_group_non_uniform_broadcast, index)
__TS_SHUFFLE(sub_group_shuffle, index) __TS_SHUFFLE(sub_group_shuffle_xor, xor)
__TS_SHUFFLE(sub_group_shuffle_up, up) __TS_SHUFFLE(sub_group_shuffle_down, down)
__TS_SHUFFLE(intel_sub_group_shuffle, index) __TS_SHUFFLE(intel_sub_group_shuffle_xor, xor)
template <class T> T sub_group_broadcast_first(T x) { return sub_group_broadcast(x, __ts_first_of(__ts_active())); }

inline int work_group_any(int vote) { return __ts_barrier_count(vote) != 0; }
inline int work_group_all(int vote) { return __ts_barrier_count(!vote) == 0; }
template <class T> T work_group_broadcast(T x, size_t alongX, size_t alongY = 0, size_t alongZ = 0) {
  __TS_SHARED T broadcast;
  __ts_barrier();
  if (__ts_thread.x == alongX && __ts_thread.y == alongY && __ts_thread.z == alongZ) broadcast = x;
  __ts_barrier();
  return broadcast;
}

// What the first `count` sub-groups hold together.
template <class T, class Combine> T __ts_combine_warps(T x, Combine combine, T total, uint count) {
  __TS_SHARED T totals[32];
  T own = __ts_warp_reduce(x, combine);
  __ts_barrier();
  if (__ts_lane() == 0) totals[__ts_warp()] = own;
  __ts_barrier();
  for (uint warp = 0; warp < count; ++warp) total = combine(total, T(totals[warp]));
  return total;
}

template <class T> T __ts_highest() { if constexpr (__is_floating_point(T)) return INFINITY; else return __ts_greatest<T>(); }
template <class T> T __ts_lowest() { if constexpr (__is_floating_point(T)) return -INFINITY; else return __ts_least<T>(); }

// These have no overloads for narrow integers.
#define __TS_COLLECTIVE(name, ...) template <class X, class T = __ts_promoted<X>> T name(X a) { T x = a; return __VA_ARGS__; }
#define __TS_SCANS(kind, IsInclusive, name, Combine, identity)                                                         \
  __TS_COLLECTIVE(sub_group_scan_##kind##_##name, __ts_warp_scan<IsInclusive>(x, Combine(), identity))                 \
  __TS_COLLECTIVE(work_group_scan_##kind##_##name,                                                                     \
                  Combine()(__ts_combine_warps(x, Combine(), identity, __ts_warp()), sub_group_scan_##kind##_##name(x)))
#define __TS_COLLECTIVES(name, Combine, identity)                                                                      \
  __TS_COLLECTIVE(sub_group_reduce_##name, __ts_warp_reduce(x, Combine()))                                             \
  __TS_COLLECTIVE(sub_group_non_uniform_reduce_##name, __ts_warp_reduce(x, Combine()))                                 \
  __TS_COLLECTIVE(work_group_reduce_##name, __ts_combine_warps(x, Combine(), identity, __ts_warps()))                  \
  __TS_SCANS(inclusive, true, name, Combine, identity)                                                                 \
  __TS_SCANS(exclusive, false, name, Combine, identity)
__TS_COLLECTIVES(add, __ts_plus, T(0))
__TS_COLLECTIVES(min, __ts_lesser, __ts_highest<T>())
__TS_COLLECTIVES(max, __ts_greater, __ts_lowest<T>())

// The work-items share the copy, and waiting for it is a barrier.
#define event_t int
template <class T, class U> event_t __ts_group_copy(T* to, size_t toStride, const U* from, size_t fromStride, size_t count) {
  for (int at = __ts_rank(); at < int(count); at += __ts_threads()) to[at * toStride] = from[at * fromStride];
  return 0;
}
template <class T> __TS_OP(is_shared) bool __ts_is_shared(const T*);
template <class T, class U> event_t async_work_group_copy(T* to, const U* from, size_t count, event_t) {
  return __ts_group_copy(to, 1, from, 1, count);
}
template <class T, class U> event_t async_work_group_strided_copy(T* to, const U* from, size_t count, size_t stride, event_t) {
  return __ts_is_shared(to) ? __ts_group_copy(to, 1, from, stride, count) : __ts_group_copy(to, stride, from, 1, count);
}
inline void wait_group_events(int, event_t*) { __ts_barrier(); }
template <class T> void prefetch(const T*, size_t) {}
