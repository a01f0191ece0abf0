#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// The one exit_unless of a `while`.
const Op& exitOf(const Op& loop);
Op& exitOf(Op& loop);

/// How many operands of a loop stand before its initial values, and region arguments before its carried ones.
inline size_t leadingOperands(const Op& loop) { return loop.code == Opcode::For ? 3 : 0; }
inline size_t leadingArguments(const Op& loop) { return loop.code == Opcode::For ? 1 : 0; }

/// What a program does with one of the source kernel's parameters.
struct ParameterUse {
  bool isAccessed = false; ///< It stands behind an array argument.
  bool isWritten = false;
  bool isTested = false; ///< It may be null.
};

/// One for each parameter.
std::vector<ParameterUse> parameterUses(const Program& program);

} // namespace tilescope::tile
