#pragma once

#include "core/tile/lower/context.h"

// Hands each SIMT op to the function that lowers its kind.

namespace tilescope::tile {

void lowerOp(Context& context, const simt::Op& op);
/// Leaves what varies along a looped axis to the sweeps that need it.
void lowerOps(Context& context, std::span<const simt::Op> ops);

} // namespace tilescope::tile
