#pragma once

#include "core/base/parameter.h"

namespace tilescope {

/// An argument in OpenCL's `__local` or Metal's `threadgroup` memory is a scalar: its size in bytes. Each has a dynamic
/// shared buffer of its own, which is as large as the largest of these sizes and the launch's shared bytes.
inline bool isLocalMemorySize(const Parameter& parameter) {
  return parameter.kind == Parameter::Kind::Scalar &&
         (parameter.spelling.starts_with("__local ") || parameter.spelling.starts_with("threadgroup "));
}

} // namespace tilescope
