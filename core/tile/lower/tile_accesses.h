#pragma once

#include "core/tile/lower/context.h"

// Loads and stores of whole tiles, through views.

namespace tilescope::tile {

Lanes loadView(Context& context, const simt::Op& op);
void storeView(Context& context, const simt::Op& op);
/// Whether the value is zero in padding lanes, as a load is from a view or along a loop axis.
bool isZeroPadded(const Context& context, simt::ValueId value, simt::AxisSet along);

} // namespace tilescope::tile
