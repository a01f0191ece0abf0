#pragma once

#include "core/run/protocol/results.h"
#include "views/common/status.h"

namespace tilescope::views {

/// `kernel` is among the results, or null if they have none.
Status statusOfRun(const run::Results& results, const run::KernelRun* kernel);
/// Before anything has run. It only looks for the driver's device files.
Status statusBeforeRun(bool isRemote);

} // namespace tilescope::views
