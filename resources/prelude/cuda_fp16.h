#pragma once

#define __TS_T __half
#define __TS_T2 __half2
#define __TS_RAW __half_raw
#define __TS_NATIVE _Float16
#define __TS_IR "f16"
#define __TS_NAME(before, after) before##half##after
#include "tilescope/narrow_float.h"

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;

__TS_INLINE __half2 __half2half2(__half x) { return {x, x}; }
