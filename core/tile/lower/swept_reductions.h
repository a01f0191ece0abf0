#pragma once

#include "core/tile/lower/context.h"

namespace tilescope::tile {

/// Lowers a reduction or a `contract` in a sweep, and the others that can share it.
void lowerSweptReductions(Context& context, const simt::Op& first);

} // namespace tilescope::tile
