#pragma once

#include "core/tile/ir/program.h"

#include <optional>

namespace tilescope::tile {

/// What the launcher passes for an argument that is a run-time integer.
std::optional<LaunchExpr> sizeIn(const Program& program, const Argument& argument);

/// The greatest common divisor of a size and 16. A Constant argument of this value tells cuTile the alignment of the
/// argument that holds the size.
LaunchExpr alignmentOf(const LaunchExpr& size);

/// The size behind an expression that `alignmentOf` made.
std::optional<LaunchExpr> alignedSize(const LaunchExpr& alignment);

} // namespace tilescope::tile
