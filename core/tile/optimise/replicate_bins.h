#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// Atomics on a few addresses wait for each other. So where a kernel only adds to an array, each tile block picks one
/// of several copies of it. The launcher makes those for a small array and many additions, and sums them afterwards.
void replicateBins(Program& program);

} // namespace tilescope::tile
