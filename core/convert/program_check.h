#pragma once

#include "core/sim/check.h"

namespace tilescope {

/// Checks a program, and its fallback too, which the launch at hand may not reach. With `roundsToTf32`, that rounding
/// is left out: it was asked for, and would hide a fault as large.
sim::CheckResult checkProgram(const simt::Kernel& kernel, const tile::Program& program, const sim::Launch& launch,
                              bool roundsToTf32, const std::stop_token& stop);

} // namespace tilescope
