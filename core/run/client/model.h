#pragma once

#include "core/advisor/model.h"

namespace tilescope::run {

/// What a run would probably measure: the launch, the time, what limits it, and the conversion's speed-up. The
/// inspection must have a model.
std::string describeModel(const advisor::Inspection& inspection);

} // namespace tilescope::run
