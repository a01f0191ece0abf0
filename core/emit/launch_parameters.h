#pragma once

#include "core/emit/names.h"
#include "core/tile/ir/queries.h"

namespace tilescope::emit {

/// The CUDA type that a parameter's values are converted to. A tf32 is held as a float.
tile::DType dtypeOf(const Parameter& parameter);

/// The Python names of a kernel's parameters.
struct ParameterNames {
  std::vector<std::string> passed; ///< What the caller passes: for a member, the whole struct.
  std::vector<std::string> own;    ///< The variables that hold the converted values.
};

ParameterNames nameParameters(const std::vector<Parameter>& parameters, Names& names);

/// The Python expression that checks and converts what the caller passed for parameter `at`. `writtenVariables` are the
/// symbols that any kernel of the module writes.
std::string conversionOf(const std::vector<Parameter>& parameters, size_t at, const ParameterNames& names,
                         const tile::ParameterUse& use, const std::set<std::string>& writtenVariables);

} // namespace tilescope::emit
