#pragma once

#include "core/tile/ir/program.h"
#include "core/tile/schedule/schedule.h"

namespace tilescope::tile {

/// If the program, which is the schedule's, needs far more registers than its occupancy leaves: halves the tile, or
/// else lowers the occupancy. Returns whether it changed the schedule.
bool relieveSpills(const Program& program, Schedule& schedule);

} // namespace tilescope::tile
