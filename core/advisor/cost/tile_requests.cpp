#include "core/advisor/cost/tile_requests.h"

#include "core/sim/tile/tile_values.h"

#include <algorithm>

namespace tilescope::advisor {
namespace {

constexpr int64_t inactive = WarpSample::inactive;
constexpr int widestAccess = 16;

} // namespace

std::optional<LaneOrder> laneOrderOf(std::span<const int64_t> offsets, const tile::Shape& shape, int elementBytes,
                                     bool mayVectorise) {
  constexpr double farBytes = 128;
  const std::vector<int64_t> strides = sim::tiles::stridesOf(shape);
  std::optional<LaneOrder> best;
  double shortest = 0;
  for (int axis = static_cast<int>(shape.size()) - 1; axis >= 0; --axis) {
    const int64_t stride = strides[axis], extent = shape[axis].extent;
    double pairs = 0, distance = 0, consecutive = 0;
    for (int64_t at = 0; at < std::ssize(offsets); ++at) {
      if ((at & (extent - 1) * stride) == 0 || offsets[at] == inactive || offsets[at - stride] == inactive) continue;
      const int64_t step = offsets[at] - offsets[at - stride];
      ++pairs;
      distance += std::min(static_cast<double>(std::abs(step)), farBytes);
      consecutive += step == elementBytes ? 1 : 0;
    }
    if (pairs == 0 || (best && distance / pairs >= shortest)) continue;
    shortest = distance / pairs;
    const int64_t vector =
        mayVectorise && consecutive == pairs ? std::min<int64_t>(widestAccess / elementBytes, extent) : 1;
    best = {axis, static_cast<int>(vector)};
  }
  return best;
}

std::vector<LaneOffsets> requestsOf(std::span<const int64_t> offsets, const tile::Shape& shape,
                                    const LaneOrder& order) {
  const int64_t extent = order.axis < 0 ? 1 : shape[order.axis].extent;
  const int64_t stride = order.axis < 0 ? 1 : sim::tiles::stridesOf(shape)[order.axis];
  LaneOffsets idle;
  idle.fill(inactive);
  std::vector<LaneOffsets> requests((offsets.size() / order.vector + warpSize - 1) / warpSize, idle);
  size_t lane = 0;
  for (int64_t outer = 0; outer < std::ssize(offsets); outer += extent * stride)
    for (int64_t inner = 0; inner < stride; ++inner)
      for (int64_t along = 0; along < extent; along += order.vector, ++lane)
        requests[lane / warpSize][lane % warpSize] = offsets[outer + inner + along * stride];
  std::erase(requests, idle);
  return requests;
}

} // namespace tilescope::advisor
