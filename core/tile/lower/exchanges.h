#pragma once

#include "core/tile/lower/context.h"

// cuTile has no gather within a tile. An `at` is a reshape where it only moves the bits of a lane's number, and goes
// through scratch memory otherwise.

namespace tilescope::tile {

Lanes lowerAt(Context& context, const simt::Op& op);

} // namespace tilescope::tile
