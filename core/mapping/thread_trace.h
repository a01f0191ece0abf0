#pragma once

#include "core/mapping/mapping.h"
#include "core/sim/launch/lazy_array.h"
#include "core/simt/kernel.h"

#include <stop_token>

namespace tilescope::mapping {

/// Runs the blocks in turn, and follows each value through registers, shuffles, MMAs and memory. It fills in the
/// mapping's CUDA side, with flat arrays that end at their last access. A long launch is cut short, with a caveat.
Mapping traceThreads(const simt::Kernel& kernel, const sim::LazyLaunch& launch, const std::stop_token& stop);

} // namespace tilescope::mapping
