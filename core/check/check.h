#pragma once

#include "core/sim/compare/check.h"

namespace tilescope::check {

struct Options {
  /// The program rounds to tf32 on request. That rounding is left out, since it would hide a fault as large.
  bool roundsToTf32 = false;
  /// Scales the work spent on further launches. The search for stores that have not run has its own allowance.
  double effort = 1;
  std::stop_token stop;
};

/// The whole check: runs the kernel and its program on the launch, then on launches varied from it, and judges what
/// they covered. `kernel` is the front end's, before any pass. The same arguments give the same result.
///
/// A further launch on which the source is itself wrong is dropped, and adds no diagnostic.
sim::CheckResult checkVaried(const simt::Kernel& kernel, const tile::Program& program, const sim::Launch& launch,
                             const Options& options = {});

} // namespace tilescope::check
