#pragma once

#include "core/tile/lower/context.h"

// Traps, and printf, which only the faithful schedule meets.

namespace tilescope::tile {

void lowerPrint(Context& context, const simt::Op& op);
void lowerTrap(Context& context, const simt::Op& op);

} // namespace tilescope::tile
