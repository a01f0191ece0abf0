#pragma once

#include "core/sim/inference/inference.h"
#include "core/sim/launch/lazy_array.h"

namespace tilescope::sim {

/// The launch of a request that gives the grid and every integer scalar; nothing for any other, or a faulty one.
std::optional<LazyLaunch> lazyLaunchOf(const simt::Kernel& kernel, const LaunchRequest& request);

} // namespace tilescope::sim
