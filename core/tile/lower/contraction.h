#pragma once

#include "core/tile/lower/context.h"

// Matrix multiplies of whole tiles.

namespace tilescope::tile {

/// Adds the current tile's share of a `contract` to `sum`, with `ct.mma`.
ValueId multiplyAdd(Context& context, const simt::Op& contract, ValueId sum);
/// The same one step at a time, and so without the terms that its mask leaves out. It is slow.
ValueId addUnmaskedTerms(Context& context, const simt::Op& contract, ValueId sum);

} // namespace tilescope::tile
