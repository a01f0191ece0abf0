#pragma once

#include "core/tile/ir/program.h"
#include "core/tile/schedule/schedule.h"

namespace tilescope::tile {

/// Applies a schedule to a prepared kernel: lanes run in lockstep under a mask. The caller fills in the program's
/// `block` and `mayCoincide`, which the kernel no longer shows.
Program lower(const simt::Kernel& kernel, const Schedule& schedule);

} // namespace tilescope::tile
