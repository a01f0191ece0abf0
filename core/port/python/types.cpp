#include "core/port/python/types.h"

#include "core/port/python/code.h"

#include <algorithm>

namespace tilescope::port {
namespace {

/// By their numbers in ATen's `ScalarType`.
const std::map<int64_t, std::string> dtypes{{0, "uint8"},
                                            {1, "int8"},
                                            {2, "int16"},
                                            {3, "int32"},
                                            {4, "int64"},
                                            {5, "float16"},
                                            {6, "float32"},
                                            {7, "float64"},
                                            {8, "complex32"},
                                            {9, "complex64"},
                                            {10, "complex128"},
                                            {11, "bool"},
                                            {15, "bfloat16"},
                                            {23, "float8_e5m2"},
                                            {24, "float8_e4m3fn"},
                                            {25, "float8_e5m2fnuz"},
                                            {26, "float8_e4m3fnuz"},
                                            {27, "uint16"},
                                            {28, "uint32"},
                                            {29, "uint64"},
                                            {44, "float8_e8m0fnu"},
                                            {45, "float4_e2m1fn_x2"}};

} // namespace

const host::Type& withoutReference(const host::Type& type) { return *(type.name == "&" ? type.parts.data() : &type); }

Sort sortOf(const host::Type& given) {
  using enum Sort;
  static const std::map<std::string, Sort> named{{"void", Void},
                                                 {"function", Function},
                                                 {"std::function", Function},
                                                 {"std::nullptr_t", Null},
                                                 {"std::nullopt_t", Null},
                                                 {"c10::cuda::CUDAStream", Stream},
                                                 {"std::basic_string", Text},
                                                 {"std::basic_string_view", Text},
                                                 {"at::GenericPackedTensorAccessor", Accessor},
                                                 {"std::optional", Optional},
                                                 {"[]", Vector},
                                                 {"std::vector", Vector},
                                                 {"std::array", Vector},
                                                 {"c10::ArrayRef", Span},
                                                 {"std::initializer_list", Span},
                                                 {"c10::integer_range", Span},
                                                 {"std::tuple", Tuple},
                                                 {"std::pair", Tuple},
                                                 {"at::TensorArg", Tuple},
                                                 {"c10::ScalarType", Dtype},
                                                 {"c10::TypeMeta", Dtype},
                                                 {"c10::Device", Device},
                                                 {"c10::DeviceType", DeviceType},
                                                 {"c10::MemoryFormat", MemoryFormat},
                                                 {"c10::TensorOptions", Options},
                                                 {"c10::Scalar", Scalar},
                                                 {"dim3", Dim3},
                                                 {"__ts_any", Any}};
  const host::Type& type = withoutReference(given);
  if (const auto found = named.find(type.name); found != named.end()) return found->second;
  if (const auto dtype = dtypeOfType(type.name); dtype == "float16" || dtype == "bfloat16") return NarrowReal;
  switch (type.is) {
  case host::Type::Class::Bool: return Bool;
  case host::Type::Class::Integer: return Integer;
  case host::Type::Class::Real: return Real;
  case host::Type::Class::Tensor: return Tensor;
  case host::Type::Class::Pointer:
    return type.parts.at(0).name == "CUstream_st" ? Stream : type.parts.at(0).name == "function" ? Function : Pointer;
  default: return Struct;
  }
}

bool isNumber(Sort sort) { return sort >= Sort::Bool && sort <= Sort::NarrowReal; }

bool isObject(Sort sort) { return sort == Sort::Vector || sort == Sort::Dim3 || sort == Sort::Struct; }

bool needsPointer(Sort sort) {
  return isNumber(sort) || sort == Sort::Pointer || sort == Sort::Stream || sort == Sort::Dtype || sort == Sort::Text ||
         sort == Sort::Function;
}

std::optional<std::string> dtypeOfNumber(int64_t number) {
  return dtypes.contains(number) ? std::optional(dtypes.at(number)) : std::nullopt;
}

bool isDtype(const std::string& name) {
  return std::ranges::any_of(dtypes, [&](const auto& entry) { return entry.second == name; });
}

std::string dtypeText(const std::string& dtype, bool usesTorch) {
  return hole(usesTorch ? "torch." + dtype : '"' + dtype + '"');
}

} // namespace tilescope::port
