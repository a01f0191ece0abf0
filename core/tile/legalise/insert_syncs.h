#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// Puts a sync between any two accesses to an ordered array of which one writes, on every path and round loops.
/// tileiras drops or moves the barriers that program order alone should give.
void insertSyncs(Program& program);

} // namespace tilescope::tile
