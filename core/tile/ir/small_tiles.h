#pragma once

#include "core/tile/ir/program.h"

#include <set>

// A tile with fewer elements than the block has threads is held by several threads. Each of them stores it, and
// tileiras loads it again wherever it needs it in another layout, even after the array was overwritten.

namespace tilescope::tile {

/// The most threads that tileiras gives a block of the program.
int64_t threadsOf(const Program& program);

/// That a tile of this shape is not small. Nothing if it never is.
std::optional<LaunchCondition> fillsBlock(const Program& program, const Shape& shape);

/// The loads and gathers that may be small, may be needed in a second layout, and whose array is written afterwards.
std::set<ValueId> loadsToHold(const Program& program);

} // namespace tilescope::tile
