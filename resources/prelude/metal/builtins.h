// Precompiled, and read before every Metal file. See tilescope/annotations.h for what the annotations mean.

typedef _Float16 half;
typedef __bf16 bfloat;

#include "../portable/base.h"
#include "../portable/thread_groups.h"

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef ulong uint64_t;

constexpr half operator""h(long double x) { return x; }
constexpr half operator""h(unsigned long long x) { return x; }

#include "vector_class.h"

namespace metal {
using ::half, ::bfloat, ::uchar, ::ushort, ::uint, ::ulong, ::size_t;
#include "library.h"
#include "../portable/common_functions.h"
#include "../portable/atomic_objects.h"
#include "vector_functions.h"
#include "matrices.h"
#include "simd_groups.h"
#include "texture_classes.h"
} // namespace metal

#include "simd.h"

#undef __NVPTX__
#undef __PTX__
#define assert(...) ((void)0)
#define __METAL__ 1
#define __METAL_MACOS__ 1
#define __METAL_VERSION__ 310
#define __HAVE_BFLOAT__ 1
#define METAL_FUNC inline
#define METAL_INTERNAL inline
#define MAXHALF HALF_MAX
#define HUGE_VALH half(INFINITY)
#define M_PI_H half(M_PI_F)

#define kernel __TS_KERNEL
#define device
#define coherent(scope)
#define thread
#define threadgroup __TS_SHARED
#define constant __TS_CONSTANT
#define max_total_threads_per_threadgroup(count) clang::annotate("bound", count)

// The front end writes these in place of some address spaces, so they are no longer than those. On methods, they keep
// overloads that differ only in the address space of their object apart, and prefer the one for `thread`.
#define __TS_RANK enable_if(true, "")
#define __ts_t __attribute__((__TS_RANK, __TS_RANK, __TS_RANK, __TS_RANK))
#define __ts_d __attribute__((__TS_RANK, __TS_RANK, __TS_RANK))
#define __ts_g __attribute__((__TS_RANK, __TS_RANK))
#define __ts_c __attribute__((__TS_RANK))
#define __ts_f extern const __attribute__((annotate("function_constant")))
#define is_function_constant_defined(name) true

// Kernel arguments with one of these attributes take the result of its function.
#define __TS_ATTRIBUTE(name, ...) inline __ts_position __ts_attribute_##name() { return {__VA_ARGS__}; }
#define __TS_POSITION(name, F) __TS_ATTRIBUTE(name, F(x), F(y), F(z))
#define __TS_IN_GRID(d) __ts_block.d * __ts_block_size.d + __ts_thread.d
#define __TS_PER_GRID(d) __ts_grid_size.d * __ts_block_size.d
__TS_POSITION(thread_position_in_grid, __TS_IN_GRID)
__TS_POSITION(threads_per_grid, __TS_PER_GRID)
__TS_POSITION(grid_size, __TS_PER_GRID)
__TS_ATTRIBUTE(grid_origin, 0)
__TS_ATTRIBUTE(thread_position_in_threadgroup, __ts_thread)
__TS_ATTRIBUTE(threadgroup_position_in_grid, __ts_block)
__TS_ATTRIBUTE(threads_per_threadgroup, __ts_block_size)
__TS_ATTRIBUTE(dispatch_threads_per_threadgroup, __ts_block_size)
__TS_ATTRIBUTE(threadgroups_per_grid, __ts_grid_size)
__TS_ATTRIBUTE(thread_index_in_threadgroup, __ts_rank())
__TS_ATTRIBUTE(thread_index_in_simdgroup, __ts_lane())
__TS_ATTRIBUTE(simdgroup_index_in_threadgroup, __ts_warp())
__TS_ATTRIBUTE(simdgroups_per_threadgroup, __ts_warps())
__TS_ATTRIBUTE(dispatch_simdgroups_per_threadgroup, __ts_warps())
__TS_ATTRIBUTE(threads_per_simdgroup, 32)
__TS_ATTRIBUTE(thread_execution_width, 32)
__TS_ATTRIBUTE(thread_index_in_quadgroup, __ts_rank() % 4)
__TS_ATTRIBUTE(quadgroup_index_in_threadgroup, __ts_rank() / 4)
__TS_ATTRIBUTE(quadgroups_per_threadgroup, (__ts_threads() + 3) / 4)
