#pragma once

#include "core/sim/simt/simt_simulator.h"

namespace tilescope::sim {

/// How much a run has to show for itself.
struct Output {
  int64_t written = 0;    ///< Elements.
  int64_t changed = 0;    ///< Those that differ from before.
  int64_t notNumbers = 0; ///< Those of the changed that are NaN.
  int64_t infinities = 0;
};

Output outputOf(const ThreadRun& run, const Launch& before, const Launch& after);

} // namespace tilescope::sim
