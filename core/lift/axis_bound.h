#pragma once

#include "core/analysis/launch_values.h"

namespace tilescope::lift {

/// A comparison that says `index(axis) < limit`, or the opposite.
struct Bound {
  int axis;
  analysis::LaunchValue limit;
  bool holdsBelow;
};

std::optional<Bound> boundOf(const simt::Kernel& kernel, const analysis::Facts& facts, const simt::Op& op);

} // namespace tilescope::lift
