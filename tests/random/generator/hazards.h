#pragma once

#include "tests/random/generator/dice.h"
#include "tests/random/generator/tree.h"

namespace tilescope::random {

/// A body for whole warps along x that invites a wrong rewrite: loops with no iterations, counters that would wrap,
/// sums that overflow only where the source skips them, lanes that have exited, stores whose order matters, odd
/// strides, 64-bit indices or asserts. It reads `a` and `b`, and writes `out`.
Node hazard(Dice& dice, int threads);

} // namespace tilescope::random
