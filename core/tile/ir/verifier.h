#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// The first broken invariant, if any:
/// - values are defined once and visible where used, regions end in their yield, and every op is well typed;
/// - extents are powers of two, and ops use only the dtypes that cuTile has them for;
/// - a float64 constant is exact in float32, and scalar arguments are int32, int64 or float32;
/// - a window is used only by loads and stores on its own array;
/// - a written parameter is exactly one argument, and scratch is ordered;
/// - a sync stands between any two accesses to an ordered array of which one writes, on every path and around loops;
/// - an ordered array is accessed only by gathers, scatters and atomics on the flat tile of all lanes, never in a
/// `for`.
std::optional<std::string> verify(const Program& program);

} // namespace tilescope::tile
