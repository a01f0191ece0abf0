#pragma once

#include "core/simt/kernel.h"

namespace tilescope::analysis {

/// For each float value, whether it may be NaN. A running `fmaxf` that starts from a number never is.
std::vector<bool> mayBeNan(const simt::Kernel& kernel);

} // namespace tilescope::analysis
