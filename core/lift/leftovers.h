#pragma once

#include "core/simt/kernel.h"

namespace tilescope::lift {

/// The first op that needs the threads of a block: an access to shared or local memory, a shuffle or a vote.
const simt::Op* findBlockOp(const simt::Kernel& kernel);

/// Why the kernel's loop axes cannot each be run through a tile at a time, if they cannot.
std::optional<std::string> obstacleToSweeps(const simt::Kernel& kernel);

/// The first loop that accumulates what it loads, in a variable or in memory.
const simt::Op* findAccumulatingLoop(const simt::Kernel& kernel, bool mayCarryTiles);
/// Whether a sum along a loop axis reads rows of one array and columns of another, as a matrix multiply does.
bool hasSumOfProducts(const simt::Kernel& kernel);

} // namespace tilescope::lift
