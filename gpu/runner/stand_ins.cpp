#include "gpu/runner/stand_ins.h"

#include <algorithm>
#include <array>

namespace tilescope::runner {
namespace {

constexpr const char* implicit = R"(#pragma once
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long long int64_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t; typedef unsigned long long uint64_t;
typedef int64_t intptr_t; typedef uint64_t uintptr_t; typedef long ssize_t;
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
namespace std {
template <class T> constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }
template <class T> constexpr const T& clamp(const T& v, const T& lo, const T& hi) { return v < lo ? lo : hi < v ? hi : v; }
template <class T, T v> struct integral_constant {
  static constexpr T value = v;
  constexpr operator T() const { return v; }
};
template <bool v> using bool_constant = integral_constant<bool, v>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;
}
#define __linux__ 1
#define __asm__ asm
#define __volatile__ volatile
#define CHAR_BIT 8
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ULL
#define LONG_MAX LLONG_MAX
#define LONG_MIN LLONG_MIN
#define ULONG_MAX ULLONG_MAX
#define SIZE_MAX ULLONG_MAX
#define INT8_MAX SCHAR_MAX
#define INT8_MIN SCHAR_MIN
#define UINT8_MAX UCHAR_MAX
#define INT16_MAX SHRT_MAX
#define INT16_MIN SHRT_MIN
#define UINT16_MAX USHRT_MAX
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX
#define INT64_MAX LLONG_MAX
#define INT64_MIN LLONG_MIN
#define UINT64_MAX ULLONG_MAX
#define INT64_C(x) x##LL
#define UINT64_C(x) x##ULL
#define UINT32_C(x) x##U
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
#ifndef __BYTE_ORDER__
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#endif
)"
#include "libc_macros.h.inc"
    ;

/// CCCL 3 has dropped these, and the front end still reads them.
constexpr const char* formerCubOperators = R"(#include <cub/version.cuh>
#if CUB_MAJOR_VERSION >= 3
namespace cub {
struct Sum { template <class T, class U> auto operator()(T a, U b) const { return a + b; } };
struct Min { template <class T, class U> auto operator()(T a, U b) const { return b < a ? b : a; } };
struct Max { template <class T, class U> auto operator()(T a, U b) const { return b > a ? b : a; } };
}
#endif
)";

/// The front end's own stand-in, with what Clang and the prelude give it there.
constexpr const char* torchDevice = R"(#if __has_include(<cuda_bf16.h>) && __has_include(<cuda/std/type_traits>)
#include <cuda_fp16.h>
#include <cuda_bf16.h>
#include <cuda/std/type_traits>
namespace std { using ::cuda::std::enable_if_t; using ::cuda::std::conditional_t; }
#define __TS_BOTH __host__ __device__
#define __TS_INLINE __TS_BOTH inline
#define __is_same(T, U) ::cuda::std::is_same_v<T, U>
#define __is_integral(T) ::cuda::std::is_integral_v<T>
)"
#include "torch_device.h.inc"
                                    R"(
#undef __is_same
#undef __is_integral
#endif
)";

bool includesTorch(std::string_view code) {
  return std::ranges::any_of(std::array{"<torch/", "\"torch/", "<ATen/", "\"ATen/", "<c10/", "\"c10/"},
                             [&](const char* start) { return code.find(start) != std::string_view::npos; });
}

/// Names that one of the toolkit's headers has. Those take seconds to read, so only what a source uses is included.
struct Offer {
  const char* header;
  std::vector<std::string> names;
};

std::string borrowedFromCudaStd(std::string_view code) {
  const std::vector<Offer> offers{
      {"limits", {"numeric_limits"}},
      {"array", {"array"}},
      {"utility", {"pair", "make_pair", "swap", "declval", "move", "forward"}},
      {"type_traits", {"is_same",         "is_same_v",   "enable_if",     "enable_if_t",       "conditional",
                       "conditional_t",   "is_integral", "is_integral_v", "is_floating_point", "is_floating_point_v",
                       "is_signed",       "is_signed_v", "is_unsigned",   "is_unsigned_v",     "is_arithmetic",
                       "is_arithmetic_v", "remove_cv",   "remove_cv_t",   "remove_reference",  "remove_reference_t",
                       "decay",           "decay_t",     "make_unsigned", "make_unsigned_t",   "make_signed",
                       "make_signed_t",   "common_type", "common_type_t"}}};
  const bool isOpen = code.find("using namespace std") != std::string_view::npos;
  std::string text;
  for (const auto& [header, names] : offers)
    for (const std::string& name : names)
      if (code.find("std::" + name) != std::string_view::npos ||
          (isOpen && code.find(name + "<") != std::string_view::npos))
        text += std::string("#if __has_include(<cuda/std/") + header + ">)\n#include <cuda/std/" + header +
                ">\nnamespace std { using ::cuda::std::" + name + "; }\n#endif\n";
  return text;
}

/// <cub/cub.cuh> has host code too.
std::string deviceSideOfCub(std::string_view code) {
  const std::vector<Offer> offers{{"block/block_reduce", {"BlockReduce"}},
                                  {"block/block_scan", {"BlockScan"}},
                                  {"block/block_load", {"BlockLoad", "LoadDirect"}},
                                  {"block/block_store", {"BlockStore", "StoreDirect"}},
                                  {"block/block_exchange", {"BlockExchange"}},
                                  {"block/block_radix_sort", {"BlockRadixSort"}},
                                  {"block/block_histogram", {"BlockHistogram"}},
                                  {"warp/warp_reduce", {"WarpReduce"}},
                                  {"warp/warp_scan", {"WarpScan"}}};
  std::string text = "#include <cub/util_ptx.cuh>\n#include <cub/thread/thread_operators.cuh>\n";
  for (const auto& [header, names] : offers)
    for (const std::string& name : names)
      if (code.find(name) != std::string_view::npos) text += std::string("#include <cub/") + header + ".cuh>\n";
  return "#pragma once\n" + text + formerCubOperators;
}

} // namespace

std::vector<run::File> standInHeaders(std::string_view code) {
  std::vector<run::File> headers{
      {"tilescope_implicit.h", implicit + borrowedFromCudaStd(code) + (includesTorch(code) ? torchDevice : "")},
      {"cub/cub.cuh", deviceSideOfCub(code)},
      {"cuda.h", "#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)\n"}};
  for (const char* name : {"cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h", "device_functions.h",
                           "cuda_profiler_api.h", "cuda_gl_interop.h", "nccl.h"})
    headers.push_back({name, ""});
  // Their types come with them, and their functions are the host's.
  for (const char* name : {"cublas_v2.h", "cublasLt.h", "cusparse.h", "cudnn.h"})
    headers.push_back({name, "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n#include <cuComplex.h>\n"});
  for (const char* name : {"cufft.h", "cufftXt.h"})
    headers.push_back({name, "#include <cuComplex.h>\ntypedef float cufftReal; typedef double cufftDoubleReal;\n"
                             "typedef cuComplex cufftComplex; typedef cuDoubleComplex cufftDoubleComplex;\n"});
  return headers;
}

} // namespace tilescope::runner
