#pragma once

#include "core/tile/lower/context.h"

namespace tilescope::tile {

struct SweptRange {
  ValueId first; ///< No point before it has work.
  ValueId extent;
  std::vector<simt::ValueId> met; ///< The guards that the first lane of each tile then meets.
};

/// A sweep keeps to the bounds that all its sinks have. Under a causal mask, it ends where the tile's longest row does.
/// `closed` are the axes that it has yet to enter, with `axis` among them.
SweptRange sweptRange(Context& context, int axis, simt::AxisSet closed, const std::vector<const simt::Op*>& sinks);

} // namespace tilescope::tile
