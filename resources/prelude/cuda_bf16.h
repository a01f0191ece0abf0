#pragma once

#include "cuda_fp16.h"

#define __TS_T __nv_bfloat16
#define __TS_T2 __nv_bfloat162
#define __TS_RAW __nv_bfloat16_raw
#define __TS_NATIVE __bf16
#define __TS_IR "bf16"
#define __TS_NAME(before, after) before##bfloat16##after
#include "tilescope/narrow_float.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

__TS_INLINE __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 x) { return {x, x}; }
