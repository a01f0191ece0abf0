#pragma once

#include "core/lift/fit/formula.h"

namespace tilescope::lift::symbolic {

struct Rebuilt {
  simt::Kernel kernel;
  /// Those of its assumptions that only a launch can break on which the source leaves its arrays or its rows.
  std::vector<LaunchCondition> premises;
};

/// The formula as a kernel with the source's block axes, loop axes, and no threads. With `mayAssume`, it may ask more
/// of a launch than its premises. Throws an Obstacle.
Rebuilt rebuildKernel(Terms& terms, const Trace& trace, Formula formula, ScalarType indexType, bool mayAssume);

} // namespace tilescope::lift::symbolic
