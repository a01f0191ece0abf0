#pragma once

#include "core/advisor/cost/tile_cost.h"
#include "core/advisor/cost/tile_work.h"

namespace tilescope::advisor {

/// Puts into words what makes up the highest ceiling of `cost`, if it is something that CUDA would not have to do.
std::optional<Hindrance> findHindrance(const tile::Program& program, const TileSample& sample, const TileWork& work,
                                       const TileCost& cost);

} // namespace tilescope::advisor
