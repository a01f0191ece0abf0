#include "gpu/runner/stand_ins.h"

namespace tilescope::runner {
namespace {

constexpr const char* implicit = R"(#pragma once
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long int64_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t; typedef unsigned long uint64_t;
typedef long intptr_t; typedef unsigned long uintptr_t; typedef long ssize_t;
typedef unsigned int uint; typedef unsigned short ushort; typedef unsigned long ulong;
namespace std {
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t; using ::intptr_t; using ::size_t; using ::ptrdiff_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; using ::uintptr_t;
using ::abs; using ::fabs; using ::sqrt; using ::cbrt; using ::exp; using ::exp2; using ::expm1; using ::log;
using ::log2; using ::log10; using ::log1p; using ::pow; using ::sin; using ::cos; using ::tan; using ::asin;
using ::acos; using ::atan; using ::atan2; using ::sinh; using ::cosh; using ::tanh; using ::erf; using ::erfc;
using ::floor; using ::ceil; using ::round; using ::trunc; using ::rint; using ::fmin; using ::fmax; using ::fmod;
using ::fma; using ::hypot; using ::copysign; using ::isnan; using ::isinf; using ::isfinite; using ::signbit;
using ::ldexp; using ::frexp; using ::memcpy; using ::memset;
using ::fabsf; using ::sqrtf; using ::expf; using ::logf; using ::powf; using ::sinf; using ::cosf; using ::fmaxf; using ::fminf;
}
#if __has_include(<cuda/std/climits>)
#include <cuda/std/climits>
#include <cuda/std/cstdint>
#else
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#endif
#define FLT_MAX 3.402823466e+38F
#define FLT_MIN 1.175494351e-38F
#define FLT_EPSILON 1.192092896e-07F
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_EPSILON 2.2204460492503131e-16
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define RAND_MAX 2147483647
)";

/// A standard header whose names come from CUDA's own library.
std::string borrowed(const std::string& header, const std::vector<const char*>& names) {
  std::string text = "#pragma once\n#if __has_include(<cuda/std/" + header + ">)\n#include <cuda/std/" + header +
                     ">\nnamespace std {\n";
  for (const char* name : names) text += std::string("using ::cuda::std::") + name + ";\n";
  return text + "}\n#endif\n";
}

constexpr const char* algorithm = R"(#pragma once
#include <limits>
#include <utility>
namespace std {
template <class T> constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }
template <class T> constexpr const T& clamp(const T& v, const T& lo, const T& hi) { return v < lo ? lo : hi < v ? hi : v; }
}
)";

} // namespace

std::vector<run::File> standInHeaders() {
  std::vector<run::File> headers{
      {"tilescope_implicit.h", implicit},
      {"algorithm", algorithm},
      {"limits", borrowed("limits", {"numeric_limits"})},
      {"array", borrowed("array", {"array"})},
      {"utility", "#include <type_traits>\n" + borrowed("utility", {"pair", "make_pair", "swap", "declval"})},
      {"type_traits",
       borrowed("type_traits",
                {"integral_constant", "bool_constant", "true_type",         "false_type",          "is_same",
                 "is_same_v",         "enable_if",     "enable_if_t",       "conditional",         "conditional_t",
                 "is_integral",       "is_integral_v", "is_floating_point", "is_floating_point_v", "is_signed",
                 "is_signed_v",       "is_unsigned",   "is_unsigned_v",     "is_arithmetic",       "is_arithmetic_v",
                 "remove_cv",         "remove_cv_t",   "remove_reference",  "remove_reference_t",  "decay",
                 "decay_t",           "make_unsigned", "make_unsigned_t",   "make_signed",         "make_signed_t",
                 "common_type_t"})}};
  for (const char* name : {"cmath",    "math.h",   "cstdio",   "stdio.h",  "cstdlib",
                           "stdlib.h", "cstdint",  "stdint.h", "cstddef",  "stddef.h",
                           "cstring",  "string.h", "cassert",  "assert.h", "cfloat",
                           "float.h",  "climits",  "limits.h", "cuda.h",   "device_launch_parameters.h"})
    headers.push_back({name, ""});
  // Their types come with them, and their functions are the host's.
  for (const char* name : {"cublas_v2.h", "cublasLt.h"})
    headers.push_back({name, "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n#include <cuComplex.h>\n"});
  return headers;
}

} // namespace tilescope::runner
