// The types, limits and few functions of C's library that device code uses.
#pragma once

typedef unsigned long size_t;
typedef long ssize_t, ptrdiff_t, intptr_t, intmax_t, int64_t, clock_t;
typedef unsigned long uintptr_t, uintmax_t, uint64_t, ulong;
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t, ushort;
typedef int int32_t;
typedef unsigned uint32_t, uint;

#define NULL __null
#define offsetof(type, member) __builtin_offsetof(type, member)
#define __TS_ASSERT(text, ...) ((__VA_ARGS__) ? (void)0 : __ts_assertion_failed(text))

#define CHAR_BIT 8
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define CHAR_MIN SCHAR_MIN
#define CHAR_MAX SCHAR_MAX
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-INT_MAX - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-LONG_MAX - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define SIZE_MAX ULONG_MAX
#define INT32_C(digits) digits
#define UINT32_C(digits) digits##U
#define INT64_C(digits) digits##L
#define UINT64_C(digits) digits##UL

#include "float_limits.h"
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#define HUGE_VALF INFINITY
#define HUGE_VAL (__builtin_inf())
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

#define __TS_ALLOCATES                                                                                                 \
  __TS_REFUSE("a cuTile kernel cannot allocate memory", "Allocate the memory on the host, and pass a pointer to it.")
#define __TS_TIMES __TS_REFUSE("a cuTile kernel cannot read the clock", "Time the kernel from the host.")
#define __TS_C(name) __attribute__((host, device, annotate("c:" #name)))
extern "C" {
__TS_C(memcpy) void* memcpy(void*, const void*, size_t);
__TS_C(memset) void* memset(void*, int, size_t);
__TS_C(printf) int printf(const char*, ...);
__TS_C(trap) void __ts_trap(const char* message);
__TS_C(assert) void __ts_assertion_failed(const char* condition);
__TS_INLINE void __assert_fail(const char* condition, const char*, unsigned, const char*) { __ts_assertion_failed(condition); }
__TS_INLINE void __trap() { __ts_trap("__trap() was called"); }
__TS_ALLOCATES void* malloc(size_t);
__TS_ALLOCATES void free(void*);
__TS_TIMES clock_t clock();
__TS_TIMES long long clock64();

struct FILE;
extern FILE *stdout, *stderr;
int fprintf(FILE*, const char*, ...);
void* calloc(size_t, size_t);
void exit(int);
int atoi(const char*);
int rand();
void srand(unsigned);
}

namespace std {
using ::size_t, ::ptrdiff_t, ::intptr_t, ::uintptr_t, ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t,
    ::uint32_t, ::uint64_t, ::memcpy, ::memset, ::printf;
typedef decltype(nullptr) nullptr_t;
} // namespace std
