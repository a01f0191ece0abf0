#pragma once

#include "core/mapping/tile_trace.h"
#include "core/sim/inference/inference.h"

namespace tilescope::mapping {

struct TracedLaunch {
  sim::Launch launch;
  std::optional<TileTrace> tiles;
  bool isOwn = false;
  double idleShare = 0; ///< Of the kernel's code, that no thread runs.
};

/// A launch that makes a good picture: a few blocks and a few tiles, over arrays of some thousand elements. `own`, the
/// launch that the request led to, is kept if it is one, or if no other runs. `own` and `program` may be null.
std::optional<TracedLaunch> smallLaunch(const simt::Kernel& kernel, const sim::LaunchRequest& request,
                                        const sim::Launch* own, const tile::Program* program,
                                        const std::stop_token& stop);

} // namespace tilescope::mapping
