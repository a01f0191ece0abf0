#pragma once

#include "core/advisor/profile/array_use.h"
#include "core/tile/ir/type.h"

namespace tilescope::advisor {

/// Which elements of a tile cuTile's compiler gives to neighbouring threads.
struct LaneOrder {
  int axis = -1;  ///< The one that runs fastest; none for a scalar.
  int vector = 1; ///< The elements that a thread moves at once.
};

/// The order that keeps a request's addresses closest together, which is the one that the compiler aims for. `offsets`
/// are in bytes, in row-major order, and `WarpSample::inactive` for a lane that accesses nothing. Without two
/// neighbouring lanes to judge by there is no answer.
std::optional<LaneOrder> laneOrderOf(std::span<const int64_t> offsets, const tile::Shape& shape, int elementBytes,
                                     bool mayVectorise);

/// Cuts an access to a tile into the requests of warps.
std::vector<LaneOffsets> requestsOf(std::span<const int64_t> offsets, const tile::Shape& shape, const LaneOrder& order);

} // namespace tilescope::advisor
