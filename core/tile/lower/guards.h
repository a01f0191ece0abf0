#pragma once

#include "core/tile/lower/context.h"

// cuTile leaves a tile that lies wholly outside its window undefined. So a window is accessed only where the guards of
// the access hold for the tile's first lane: a sweep ends in time, or an `if` tests them.

namespace tilescope::tile {

/// An integer's value where the indices along `axes` are zero, and the loop counter too if one is given. It is a scalar
/// if `axes` has all the tiled ones.
ValueId atOrigin(Context& context, simt::ValueId value, simt::AxisSet axes, std::optional<simt::ValueId> counter = {});

/// How many of the first `extent` points of its axis meet the bound. `extent` is not negative.
ValueId pointsWithin(Context& context, const Bound& bound, ValueId extent);
/// The extent of an axis, or zero if that is negative.
ValueId pointsOf(Context& context, int axis);

/// Whether the tile's first lane meets one of the guards of a WindowAccess. No lane meets it otherwise.
ValueId isMetByFirstLane(Context& context, simt::ValueId guard);

/// A guard without which the rest of a region has no effect, and which a load from a window needs.
struct CommonGuard {
  simt::ValueId guard;
  size_t opsBefore; ///< It can be tested after so many of the ops.
};

/// The earliest such guard of the ops that end a region, among those that are not known to be met. Testing it once
/// keeps the test out of the loop that feeds an MMA.
std::optional<CommonGuard> findCommonGuard(const Context& context, std::span<const simt::Op> ops);

} // namespace tilescope::tile
