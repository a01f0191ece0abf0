#pragma once

#include "core/tile/schedule/schedule.h"

namespace tilescope::tile {

/// The configuration of `chosen`, and others that fit the target: the measured default first, then by modelled cost.
/// `architecture` is 90 for sm_90.
Tiling rankCandidates(const simt::Kernel& kernel, const Schedule& standard, const Schedule& chosen, int architecture);

} // namespace tilescope::tile
