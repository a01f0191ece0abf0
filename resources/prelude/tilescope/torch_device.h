// The part of PyTorch that device code uses. The runner gives this text to NVRTC too, so it includes nothing.
#pragma once

namespace c10 {
// PyTorch's narrow floats compute in float. With an integer the result is narrow, and with a wider float it is wide.
#define __TS_TORCH_OPERATOR(T, op)                                                                                     \
  __TS_INLINE T operator op(const T& a, const T& b) { return float(a) op float(b); }                                   \
  __TS_INLINE T& operator op##=(T& a, const T& b) { return a = a op b; }                                             \
  __TS_INLINE float& operator op##=(float& a, const T & b) { return a op##= float(b); }                               \
  __TS_TORCH_MIXED(T, op, float, float)                                                                                \
  __TS_TORCH_MIXED(T, op, double, double)                                                                              \
  __TS_TORCH_MIXED(T, op, int, T)                                                                                      \
  __TS_TORCH_MIXED(T, op, int64_t, T)
#define __TS_TORCH_MIXED(T, op, Other, Result)                                                                         \
  __TS_INLINE Result operator op(T a, Other b) { return Result(a) op Result(b); }                                      \
  __TS_INLINE Result operator op(Other a, T b) { return Result(a) op Result(b); }
#define __TS_TORCH_TEST(T, op)                                                                                         \
  template <class Narrow, std::enable_if_t<__is_same(Narrow, T), int> = 0>                                             \
  __TS_INLINE bool operator op(const Narrow& a, const Narrow& b) { return float(a) op float(b); }
#define __TS_TORCH_FLOAT(T, Native, narrow, widen)                                                                     \
  struct T {                                                                                                           \
    Native __native;                                                                                                   \
    T() = default;                                                                                                     \
    __TS_BOTH T(float value) : __native(narrow(value)) {}                                                              \
    __TS_BOTH T(const Native& value) : __native(value) {}                                                              \
    __TS_BOTH operator float() const { return widen(__native); }                                                       \
    __TS_BOTH operator Native() const { return __native; }                                                             \
  };                                                                                                                   \
  __TS_INLINE T operator-(const T& a) { return -float(a); }                                                            \
  __TS_TORCH_TEST(T, <) __TS_TORCH_TEST(T, <=) __TS_TORCH_TEST(T, >) __TS_TORCH_TEST(T, >=)                            \
  __TS_TORCH_TEST(T, ==) __TS_TORCH_TEST(T, !=)                                                                        \
  __TS_TORCH_OPERATOR(T, +) __TS_TORCH_OPERATOR(T, -) __TS_TORCH_OPERATOR(T, *) __TS_TORCH_OPERATOR(T, /)
__TS_TORCH_FLOAT(Half, __half, __float2half, __half2float)
__TS_TORCH_FLOAT(BFloat16, __nv_bfloat16, __float2bfloat16, __bfloat162float)
} // namespace c10

namespace at {
using namespace c10;
namespace cuda {
template <class T> __TS_BOTH constexpr T ATenCeilDiv(T a, T b) { return (a + b - 1) / b; }
} // namespace cuda
template <class T> __TS_BOTH constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }

template <class T> struct __ts_wider { typedef T type; };
template <> struct __ts_wider<Half> { typedef float type; };
template <> struct __ts_wider<BFloat16> { typedef float type; };
template <class T> using opmath_type = typename __ts_wider<T>::type;
template <class T, bool onDevice>
using acc_type = std::conditional_t<__is_integral(T) && !__is_same(T, bool), int64_t,
                                    std::conditional_t<!onDevice && __is_same(T, float), double, opmath_type<T>>>;
} // namespace at

namespace torch {
using namespace at;
}

template <class T> __TS_BOTH constexpr T THCCeilDiv(T a, T b) { return (a + b - 1) / b; }
__device__ inline at::Half atomicAdd(at::Half* to, at::Half x) { return atomicAdd(&to->__native, x.__native); }
__device__ inline at::BFloat16 atomicAdd(at::BFloat16* to, at::BFloat16 x) { return atomicAdd(&to->__native, x.__native); }
__device__ inline int64_t atomicAdd(int64_t* to, int64_t x) { return atomicAdd((unsigned long long*)to, (unsigned long long)x); }
template <class T, class X> __device__ T gpuAtomicAdd(T* to, X x) { return atomicAdd(to, T(x)); }
template <class T, class X> __device__ void gpuAtomicAddNoReturn(T* to, X x) { atomicAdd(to, T(x)); }
__device__ inline at::Half __ldg(const at::Half* from) { return *from; }
__device__ inline at::BFloat16 __ldg(const at::BFloat16* from) { return *from; }

#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_WARP_SIZE 32
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
