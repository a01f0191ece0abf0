#pragma once

#include "core/tile/lower/context.h"

// A sweep is a loop over the tiles of an axis that the schedule gives to a loop. What varies along such an axis is
// lowered on demand, inside the sweep of the reduction or the store that needs it.

namespace tilescope::tile {

/// Gives the next carried values from the present ones.
using SweepBody = std::function<std::vector<ValueId>(const std::vector<ValueId>&)>;

struct Carried {
  std::vector<ValueId> initial;
  std::vector<std::string> names;
  std::set<simt::ValueId> setByBody; ///< The body derives these from the carried values, so they are not hoisted.
};

/// Runs `body` for each tile along `axes`. `sinks` are what it lowers. What they need and is the same for every tile is
/// lowered before the loop.
std::vector<ValueId> sweep(Context& context, simt::AxisSet axes, const std::vector<const simt::Op*>& sinks,
                           const Carried& carried, const SweepBody& body);

void lowerSweptStores(Context& context, std::vector<const simt::Op*> stores);

} // namespace tilescope::tile
