// Precompiled, and read before every OpenCL file. See tilescope/annotations.h for what the annotations mean.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable

#include "../portable/base.h"

template <class T, int N> struct __ts_vector_type { typedef T type __attribute__((ext_vector_type(N))); };
template <class T, int N> using __ts_native = T __attribute__((ext_vector_type(N)));
template <class T, int N> struct __ts_shape<__ts_native<T, N>> {
  typedef T element;
  static constexpr int size = N;
  template <int I> static constexpr T at(__ts_native<T, N> v) { return v[I]; }
};

#define __TS_SIZES(F, ...) F(__VA_ARGS__, 2) F(__VA_ARGS__, 3) F(__VA_ARGS__, 4) F(__VA_ARGS__, 8) F(__VA_ARGS__, 16)
#define __TS_TYPES(F) F(char) F(uchar) F(short) F(ushort) F(int) F(uint) F(long) F(ulong) F(half) F(float) F(double)
#define __TS_VECTOR_NAMES(T) __TS_SIZES(__TS_VECTOR_NAME, T, T)
__TS_TYPES(__TS_VECTOR_NAMES)

// Clang has types of its own under these names.
#define atomic_int __ts_atomic_int
#define atomic_uint __ts_atomic_uint
#define atomic_long __ts_atomic_long
#define atomic_ulong __ts_atomic_ulong
#define atomic_float __ts_atomic_float
#define atomic_double __ts_atomic_double

#include "../portable/common_functions.h"
#include "../portable/thread_groups.h"
#include "../portable/atomic_objects.h"
#include "functions.h"
#include "conversions.h"
#include "work_items.h"
#include "images.h"

__TS_C(printf) int printf(__constant const char*, ...);

#undef __cplusplus
#undef __OPENCL_CPP_VERSION__
#undef __CL_CPP_VERSION_1_0__
#undef __CL_CPP_VERSION_2021__
#undef __NVPTX__
#undef __PTX__
#define __OPENCL_VERSION__ 300
#define __OPENCL_C_VERSION__ 300
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define CL_VERSION_2_0 200
#define CL_VERSION_3_0 300
#define __ENDIAN_LITTLE__ 1
#define cl_khr_subgroups 1
#define cl_khr_subgroup_shuffle 1
#define cl_khr_subgroup_shuffle_relative 1
#define cl_khr_int64_base_atomics 1
#define cl_khr_int64_extended_atomics 1

#define __kernel __TS_KERNEL
#define kernel __TS_KERNEL
#define __global
#define global
#define __local __TS_SHARED
#define local __TS_SHARED
#define __constant __TS_CONSTANT
#define constant __TS_CONSTANT
#define __private
#define private
#define __generic
#define restrict __restrict
#define register
#define _Bool bool
#define reqd_work_group_size(...) annotate("block", __VA_ARGS__)
#define work_group_size_hint(...) annotate("block", __VA_ARGS__)
#define vec_type_hint(...) unused
#define __kernel_exec(size, type) __kernel __attribute__((work_group_size_hint(size, 1, 1)))
#define kernel_exec __kernel_exec
#define intel_reqd_sub_group_size(size) annotate("sub_group_size", size)
