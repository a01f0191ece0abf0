// Stands in for PyTorch's headers: its number types and accessors, the dispatch macros, and enough of the host side
// for launches to parse. The front end reads it first when a file includes or names PyTorch.
#pragma once

#include "../cuda.h"
#include "../cuda_bf16.h"
#include "float_limits.h"
#include "torch_device.h"

namespace c10 {

#define __TS_TORCH_TYPES(each)                                                                                         \
  each(Byte, uint8_t) each(Char, int8_t) each(Short, int16_t) each(Int, int) each(Long, int64_t) each(Half, c10::Half) \
  each(Float, float) each(Double, double) each(Bool, bool) each(BFloat16, c10::BFloat16)
#define __TS_TORCH_ENUMERATOR(name, T) name,
enum class ScalarType { __TS_TORCH_TYPES(__TS_TORCH_ENUMERATOR) ComplexFloat, ComplexDouble, Float8_e4m3fn, Float8_e5m2 };
template <ScalarType> struct __ts_scalar;
#define __TS_TORCH_SCALAR(name, T)                                                                                     \
  template <> struct __ts_scalar<ScalarType::name> { typedef T type; };                                                \
  constexpr ScalarType k##name = ScalarType::name;
__TS_TORCH_TYPES(__TS_TORCH_SCALAR)
constexpr ScalarType kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble, kUInt8 = kByte, kInt8 = kChar,
                     kInt16 = kShort, kInt32 = kInt, kInt64 = kLong;

// Host code is never run, so one type stands for options, devices, shapes and guards, and it accepts anything.
#define __TS_ANY_CALL(Result, name) template <class... Arguments> Result name(const Arguments&...) const;
struct __ts_any {
  template <class... Arguments> __ts_any(const Arguments&...);
  operator ScalarType() const;
  int64_t operator[](int64_t) const;
  bool operator==(const __ts_any&) const;
  __TS_ANY_CALL(__ts_any, dtype) __TS_ANY_CALL(__ts_any, device) __TS_ANY_CALL(__ts_any, requires_grad)
  __TS_ANY_CALL(ScalarType, scalarType) __TS_ANY_CALL(bool, is_cuda) __TS_ANY_CALL(int, index) __TS_ANY_CALL(size_t, size)
};
typedef __ts_any Device, TensorOptions, IntArrayRef, Scalar;
enum DeviceType { kCPU, kCUDA };

namespace cuda {
typedef __ts_any CUDAGuard, OptionalCUDAGuard;
struct CUDAStream {
  operator cudaStream_t() const;
  cudaStream_t stream() const;
};
CUDAStream getCurrentCUDAStream(int device = -1);
CUDAStream getDefaultCUDAStream(int device = -1);
cudaDeviceProp* getCurrentDeviceProperties();
} // namespace cuda
} // namespace c10

namespace at {
namespace cuda {
using namespace c10::cuda;
} // namespace cuda

template <class T> struct DefaultPtrTraits { typedef T* PtrType; };
template <class T> struct RestrictPtrTraits { typedef T* PtrType; };

template <class, size_t...> struct __ts_dimensions {};

// A launcher takes contiguous tensors only, so an accessor's strides follow from its sizes.
template <class T, size_t rank, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct GenericPackedTensorAccessor {
  T* tensor;
  Index sizes[rank];

  __TS_BOTH T* data() const { return tensor; }
  __TS_BOTH Index size(Index dimension) const { return __size<0>(dimension); }
  __TS_BOTH Index stride(Index dimension) const { return __stride<rank - 1>(dimension); }
  __TS_BOTH decltype(auto) operator[](Index at) const {
    if constexpr (rank == 1) return tensor[at];
    else return __slice(tensor + at * stride(0), __make_integer_seq<__ts_dimensions, size_t, rank - 1>());
  }

  template <size_t... inner> __TS_BOTH auto __slice(T* start, __ts_dimensions<size_t, inner...>) const {
    return GenericPackedTensorAccessor<T, rank - 1, Traits, Index>{start, {sizes[inner + 1]...}};
  }
  template <size_t at> __TS_BOTH Index __size(Index dimension) const {
    if constexpr (at + 1 == rank) return sizes[at];
    else return dimension == at ? sizes[at] : __size<at + 1>(dimension);
  }
  template <size_t at> __TS_BOTH Index __stride(Index dimension) const {
    if constexpr (at == 0) return 1;
    else return dimension < Index(at) ? sizes[at] * __stride<at - 1>(dimension) : 1;
  }
};
#define __TS_TORCH_ACCESSOR template <class T, size_t rank, template <class> class Traits = DefaultPtrTraits
__TS_TORCH_ACCESSOR, class Index = int64_t> using PackedTensorAccessor = GenericPackedTensorAccessor<T, rank, Traits, Index>;
__TS_TORCH_ACCESSOR, class Index = int64_t> using TensorAccessor = GenericPackedTensorAccessor<T, rank, Traits, Index>;
__TS_TORCH_ACCESSOR> using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, rank, Traits, int32_t>;
__TS_TORCH_ACCESSOR> using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, rank, Traits, int64_t>;

#define __TS_TENSOR_METHOD(name) __TS_ANY_CALL(Tensor, name) Tensor name(const __ts_any&, const __ts_any& = {}) const;
struct Tensor {
  void* data_ptr() const;
  template <class T> T* data_ptr() const;
  template <class T> T* data() const;
  template <class T> T* mutable_data_ptr() const;
  template <class T> const T* const_data_ptr() const;
  template <class T> T item() const;
  __TS_TORCH_ACCESSOR, class Index = int64_t> PackedTensorAccessor<T, rank, Traits, Index> packed_accessor() const;
  __TS_TORCH_ACCESSOR> PackedTensorAccessor32<T, rank, Traits> packed_accessor32() const;
  __TS_TORCH_ACCESSOR> PackedTensorAccessor64<T, rank, Traits> packed_accessor64() const;
  Tensor operator[](int64_t) const;
  __TS_ANY_CALL(int64_t, size) __TS_ANY_CALL(int64_t, stride) __TS_ANY_CALL(int64_t, numel) __TS_ANY_CALL(int64_t, dim)
  __TS_ANY_CALL(int64_t, ndimension) __TS_ANY_CALL(int64_t, element_size) __TS_ANY_CALL(int64_t, get_device)
  __TS_ANY_CALL(bool, is_cuda) __TS_ANY_CALL(bool, is_contiguous) __TS_ANY_CALL(bool, defined)
  __TS_ANY_CALL(__ts_any, sizes) __TS_ANY_CALL(__ts_any, strides) __TS_ANY_CALL(__ts_any, options)
  __TS_ANY_CALL(__ts_any, device) __TS_ANY_CALL(__ts_any, dtype) __TS_ANY_CALL(__ts_any, type)
  __TS_ANY_CALL(ScalarType, scalar_type)
  __TS_TENSOR_METHOD(contiguous) __TS_TENSOR_METHOD(clone) __TS_TENSOR_METHOD(to) __TS_TENSOR_METHOD(view)
  __TS_TENSOR_METHOD(reshape) __TS_TENSOR_METHOD(permute) __TS_TENSOR_METHOD(transpose) __TS_TENSOR_METHOD(zero_)
  __TS_TENSOR_METHOD(fill_) __TS_TENSOR_METHOD(new_empty) __TS_TENSOR_METHOD(new_zeros) __TS_TENSOR_METHOD(flatten)
  __TS_TENSOR_METHOD(select) __TS_TENSOR_METHOD(squeeze) __TS_TENSOR_METHOD(unsqueeze) __TS_TENSOR_METHOD(slice)
  __TS_TENSOR_METHOD(narrow) __TS_TENSOR_METHOD(expand) __TS_TENSOR_METHOD(resize_) __TS_TENSOR_METHOD(t)
};
#define __TS_TORCH_FACTORY(name)                                                                                       \
  template <class... Rest> Tensor name(const __ts_any&, const Rest&...);                                               \
  template <class... Rest> Tensor name##_like(const Tensor&, const Rest&...);
__TS_TORCH_FACTORY(empty) __TS_TORCH_FACTORY(zeros) __TS_TORCH_FACTORY(ones) __TS_TORCH_FACTORY(full)
__ts_any device_of(const Tensor&);
} // namespace at

#define __TS_TORCH_LIMIT(name) __TS_BOTH static T name() { return Native::name(); }
template <class T, class Native> struct __ts_torch_limits : Native {
  __TS_TORCH_LIMIT(min) __TS_TORCH_LIMIT(max) __TS_TORCH_LIMIT(lowest) __TS_TORCH_LIMIT(epsilon) __TS_TORCH_LIMIT(denorm_min)
  __TS_TORCH_LIMIT(infinity) __TS_TORCH_LIMIT(quiet_NaN)
};
template <> struct std::numeric_limits<c10::Half> : __ts_torch_limits<c10::Half, std::__ts_half_limits> {};
template <> struct std::numeric_limits<c10::BFloat16> : __ts_torch_limits<c10::BFloat16, std::__ts_bfloat16_limits> {};

// The first three stay even with NDEBUG.
#define CUDA_KERNEL_ASSERT(...) __TS_ASSERT(#__VA_ARGS__, __VA_ARGS__)
#define CUDA_KERNEL_ASSERT_MSG(condition, message) __TS_ASSERT(message, condition)
#define CUDA_KERNEL_ASSERT_PRINTF(condition, format, ...)                                                              \
  ((condition) ? (void)0 : (printf(format "\n", ##__VA_ARGS__), __ts_assertion_failed(#condition)))
#define CUDA_KERNEL_ASSERT2(...) assert(__VA_ARGS__)
#define TORCH_CHECK(...) ((void)0)
#define TORCH_INTERNAL_ASSERT(...) ((void)0)
#define AT_ASSERT(...) ((void)0)
#define AT_ASSERTM(...) ((void)0)
#define AT_ERROR(...) ((void)0)
#define AT_CUDA_CHECK(...) ((void)0)
#define C10_CUDA_CHECK(...) ((void)0)
#define C10_CUDA_KERNEL_LAUNCH_CHECK() ((void)0)
#define PYBIND11_MODULE(name, module) template <class Module> void __ts_bind(Module& module)

// Each case runs the body with its own scalar_t, which instantiates the kernels that the body launches.
#define __TS_DISPATCH_CASE(alias, kind, ...)                                                                           \
  case kind: {                                                                                                         \
    using alias = c10::__ts_scalar<kind>::type;                                                                        \
    return __VA_ARGS__();                                                                                              \
  }
#define AT_DISPATCH_CASE(kind, ...) __TS_DISPATCH_CASE(scalar_t, kind, __VA_ARGS__)
#define AT_DISPATCH_SWITCH(kind, name, ...) [&] { switch (c10::ScalarType()) { __VA_ARGS__ } }()
#define AT_DISPATCH_CASE_FLOATING_TYPES(...) AT_DISPATCH_CASE(at::kDouble, __VA_ARGS__) AT_DISPATCH_CASE(at::kFloat, __VA_ARGS__)
#define AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES(...) AT_DISPATCH_CASE(at::kHalf, __VA_ARGS__) AT_DISPATCH_CASE(at::kBFloat16, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...)                                                                           \
  AT_DISPATCH_CASE(at::kByte, __VA_ARGS__) AT_DISPATCH_CASE(at::kChar, __VA_ARGS__) AT_DISPATCH_CASE(at::kInt, __VA_ARGS__) \
  AT_DISPATCH_CASE(at::kLong, __VA_ARGS__) AT_DISPATCH_CASE(at::kShort, __VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES(...) AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__) AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__)
#define __TS_DISPATCH(set, kind, name, ...) AT_DISPATCH_SWITCH(kind, name, AT_DISPATCH_CASE_##set##_TYPES(__VA_ARGS__))
#define __TS_DISPATCH_AND(set, a, kind, name, ...)                                                                     \
  AT_DISPATCH_SWITCH(kind, name, AT_DISPATCH_CASE_##set##_TYPES(__VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__))
#define __TS_DISPATCH_AND2(set, a, b, kind, name, ...)                                                                 \
  AT_DISPATCH_SWITCH(kind, name, AT_DISPATCH_CASE_##set##_TYPES(__VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__) AT_DISPATCH_CASE(b, __VA_ARGS__))
#define __TS_DISPATCH_AND3(set, a, b, c, kind, name, ...)                                                              \
  AT_DISPATCH_SWITCH(kind, name, AT_DISPATCH_CASE_##set##_TYPES(__VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__)          \
                     AT_DISPATCH_CASE(b, __VA_ARGS__) AT_DISPATCH_CASE(c, __VA_ARGS__))
#define AT_DISPATCH_FLOATING_TYPES(...) __TS_DISPATCH(FLOATING, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...) __TS_DISPATCH_AND(FLOATING, at::kHalf, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(...) __TS_DISPATCH_AND(FLOATING, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(...) __TS_DISPATCH_AND2(FLOATING, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND3(...) __TS_DISPATCH_AND3(FLOATING, __VA_ARGS__)
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(...) __TS_DISPATCH(REDUCED_FLOATING, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(...) __TS_DISPATCH(INTEGRAL, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND(...) __TS_DISPATCH_AND(INTEGRAL, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES(...) __TS_DISPATCH(ALL, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND(...) __TS_DISPATCH_AND(ALL, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND2(...) __TS_DISPATCH_AND2(ALL, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND3(...) __TS_DISPATCH_AND3(ALL, __VA_ARGS__)
#define AT_DISPATCH_INDEX_TYPES(kind, name, ...)                                                                       \
  AT_DISPATCH_SWITCH(kind, name, __TS_DISPATCH_CASE(index_t, at::kInt, __VA_ARGS__) __TS_DISPATCH_CASE(index_t, at::kLong, __VA_ARGS__))
