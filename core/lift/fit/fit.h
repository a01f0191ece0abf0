#pragma once

#include "core/lift/fit/formula.h"

namespace tilescope::lift::symbolic {

/// Numbers the elements that a block stores in the order of their addresses, and the terms of each sum likewise, and
/// finds the formula in those numbers that gives them all. Throws an Obstacle.
Formula fitFormula(Terms& terms, const Trace& trace);

} // namespace tilescope::lift::symbolic
