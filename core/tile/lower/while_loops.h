#pragma once

#include "core/tile/lower/context.h"

// Loops with any exit condition. A divergent one runs while some lane is live.

namespace tilescope::tile {

void lowerWhile(Context& context, const simt::Op& op);

} // namespace tilescope::tile
