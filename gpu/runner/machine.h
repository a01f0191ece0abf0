#pragma once

#include "gpu/runner/child.h"

namespace tilescope::runner {

struct Survey {
  run::Machine machine;
  std::vector<std::string> toolkits; ///< Those among Python's packages.
  // Each is empty where nothing is missing.
  std::string whyNoGpu;
  std::string whyNoOriginals;
  std::string whyNoConversions;
};

/// Asks the children what this machine has.
Survey survey(Child& device, Child& python, const std::stop_token& stop);

} // namespace tilescope::runner
