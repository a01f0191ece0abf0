// half and bfloat16. The names that are not reserved appear only with cuda_fp16.h and cuda_bf16.h.
#pragma once

#define __TS_T __half
#define __TS_T2 __half2
#define __TS_RAW __half_raw
#define __TS_RAW2 __half2_raw
#define __TS_NATIVE _Float16
#define __TS_IR "f16"
#define __TS_NAME(before, after) before##half##after
#include "narrow_float.h"

typedef __half __nv_half;
typedef __half2 __nv_half2;
__TS_INLINE __half2 __half2half2(__half x) { return {x, x}; }

#define __TS_T __nv_bfloat16
#define __TS_T2 __nv_bfloat162
#define __TS_RAW __nv_bfloat16_raw
#define __TS_RAW2 __nv_bfloat162_raw
#define __TS_NATIVE __bf16
#define __TS_IR "bf16"
#define __TS_NAME(before, after) before##bfloat16##after
#include "narrow_float.h"

__TS_INLINE __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 x) { return {x, x}; }
