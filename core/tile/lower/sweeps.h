#pragma once

#include "core/tile/lower/context.h"

// A sweep is a loop over the tiles of an axis that the schedule gives to a loop. What varies along such an axis is
// lowered on demand, inside the sweep of the reduction or the store that needs it.

namespace tilescope::tile {

/// Lowers a reduction or a `contract`, and the others that can share its sweep.
void lowerSweptReductions(Context& context, const simt::Op& first);
void lowerSweptStores(Context& context, std::vector<const simt::Op*> stores);

} // namespace tilescope::tile
