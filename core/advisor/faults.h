#pragma once

#include "core/sim/inference/inference.h"
#include "core/sim/simt/fault.h"

namespace tilescope::advisor {

/// A launch that was simulated, and how far it can be trusted.
struct Examined {
  const sim::LaunchRequest& request;
  const sim::Launch& launch;
  bool isBlockGuessed = false;
};

/// The diagnostics of a run's faults, each naming the launch. One that a guess alone may have caused is the warning
/// W304, and says which guess.
std::vector<Diagnostic> judgeFaults(const simt::Kernel& kernel, const std::vector<sim::Fault>& faults,
                                    const Examined& examined, const std::stop_token& stop);

} // namespace tilescope::advisor
