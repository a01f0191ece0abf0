#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// Lifting turns a block's early `return` into a mask. Where that masks all stores, as above a diagonal, the tile
/// skips its loops, as the source's block did.
void skipIdleTiles(Program& program);

} // namespace tilescope::tile
