#pragma once

#include "core/advisor/profile/profile.h"

namespace tilescope::advisor {

/// As in WarpSample.
using LaneOffsets = std::array<int64_t, warpSize>;

/// The counters of one request, in which each active lane moves `laneBytes` (1 to 16) from a multiple of that.
Counters costOf(simt::MemorySpace space, AccessKind kind, int laneBytes, const LaneOffsets& offsets);

/// The distance between neighbouring lanes, if all that are active lie on one line. It needs two of them.
std::optional<int64_t> strideOf(const LaneOffsets& offsets);

} // namespace tilescope::advisor
