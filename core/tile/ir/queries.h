#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// What a program does with one of the source kernel's parameters.
struct ParameterUse {
  bool isAccessed = false; ///< It stands behind an array argument.
  bool isWritten = false;
  bool isTested = false; ///< It may be null.
};

/// One for each parameter.
std::vector<ParameterUse> parameterUses(const Program& program);

} // namespace tilescope::tile
