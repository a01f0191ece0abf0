#pragma once

#include "core/tile/lower/context.h"

// Branches and counted loops. They stay scalar where all lanes agree, and become masks where lanes diverge.

namespace tilescope::tile {

void lowerIf(Context& context, const simt::Op& op);
void lowerFor(Context& context, const simt::Op& op);

} // namespace tilescope::tile
