#pragma once

#include "core/sim/simt/thread_memory.h"

#include <span>

namespace tilescope::sim {

/// Runs the `warp_mma` at which the lanes in `group` wait. The results are undefined unless that is all 32.
void multiplyFragments(std::span<Thread> lanes, uint32_t group, const ThreadProgram& program);

} // namespace tilescope::sim
