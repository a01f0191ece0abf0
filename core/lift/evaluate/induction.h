#pragma once

#include "core/lift/evaluate/machine.h"

namespace tilescope::lift::symbolic {

/// A loop that can make no more iterations than this is unrolled.
constexpr int maxBoundedIterations = 32;

/// The cells at the head of the iteration whose test fails.
struct LoopExit {
  Cells::Contents cells;
  std::optional<Terms::Residue> residue; ///< What is then known of the number of iterations.
};

/// Proves what a loop does for any number of iterations, and adds that to the trace. The cells hold its initial values.
/// There is an exit for each phase in which it may end.
std::vector<LoopExit> summariseLoop(Machine& machine, const simt::Op& loop);

} // namespace tilescope::lift::symbolic
