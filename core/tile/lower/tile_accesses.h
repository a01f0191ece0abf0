#pragma once

#include "core/tile/lower/context.h"

// Loads and stores of whole tiles, through a view that the launcher makes or a window that the kernel does.

namespace tilescope::tile {

/// Lowers a load or a store, unless it must be a gather or a scatter. Returns whether it did.
bool lowerTileAccess(Context& context, const simt::Op& op);
/// Whether the value is zero in padding lanes, as a load is from a view or along a loop axis.
bool isZeroPadded(const Context& context, simt::ValueId value, simt::AxisSet along);

} // namespace tilescope::tile
