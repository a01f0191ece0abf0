#pragma once

#include "core/simt/kernel.h"

#include <memory>

namespace tilescope::rewrite {

struct Outcome {
  bool applied = false;
  std::string reason;     ///< What the pass did, or what kept it from applying.
  bool isPartial = false; ///< It applied, but what the kernel combines is still spelled out step by step.
};

struct PassRecord {
  std::string name;
  bool applied = false;
  std::string reason;                        ///< What it did, or what kept it from applying.
  std::shared_ptr<const simt::Kernel> after; ///< The IR that it left, if it applied.
};

/// Runs a pass, then simplifies and verifies the kernel.
/// A pass that runs again and again is recorded each time that it applies, and with its latest obstacle.
Outcome runPass(simt::Kernel& kernel, const std::string& name, Outcome (*pass)(simt::Kernel&),
                std::vector<PassRecord>& records);

} // namespace tilescope::rewrite
