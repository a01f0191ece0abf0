#pragma once

typedef __half half, nv_half;
typedef __half2 half2, nv_half2;
using namespace __ts_half_maths;
