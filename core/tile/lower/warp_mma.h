#pragma once

#include "core/tile/lower/context.h"

// The matrix multiplies of warps become one `ct.mma`, with a batch for each warp of the tile.

namespace tilescope::tile {

void lowerWarpMma(Context& context, const simt::Op& op);

} // namespace tilescope::tile
