#pragma once

#include "core/emit/variation.h"
#include "core/host/program.h"

#include <optional>

namespace tilescope::port {

/// What stands for a C++ type in Python.
enum class Sort {
  Void,
  Bool,
  Integer,
  Real,
  NarrowReal, ///< fp16 or bf16, as a float.
  Pointer,    ///< The runtime's Pointer, or None. A pointer to a host object is that object, and a C string is a str.
  Stream,
  Function,
  Null, ///< Of `nullptr` and `nullopt`.
  Text,
  Tensor,
  Accessor, ///< Its tensor.
  Optional, ///< The value, or None.
  Vector,   ///< A list.
  Span,     ///< A tuple or a list that is not changed.
  Tuple,
  Dtype,
  Device,
  DeviceType, ///< "cuda"
  MemoryFormat,
  Options, ///< A dict of keyword arguments.
  Scalar,  ///< ATen's, as a number.
  Dim3,
  Any,   ///< The prelude's type for a parameter that takes anything.
  Struct ///< Or a type that is not known.
};

/// A reference has the sort of what it refers to.
Sort sortOf(const host::Type& type);
inline Sort sortOf(const host::Node& node) { return node.kind == host::Kind::Text ? Sort::Text : sortOf(node.type); }
const host::Type& withoutReference(const host::Type& type);
bool isNumber(Sort sort);
/// Whether Python changes it in place, so that it needs no pointer, but must be copied where C++ copies it.
bool isObject(Sort sort);

/// Whether a pointer to it must be a real one. For the others, Python's reference to the value will do.
bool needsPointer(Sort sort);

using emit::dtypeOfType;
bool isDtype(const std::string& name);
/// For a value of `c10::ScalarType`.
std::optional<std::string> dtypeOfNumber(int64_t number);
/// `torch.float16`, or a string in a package that does not import PyTorch. It is a hole.
std::string dtypeText(const std::string& dtype, bool usesTorch);

} // namespace tilescope::port
