#pragma once

#include "core/simt/kernel.h"

namespace tilescope::advisor {

/// Whether a simulation that ran out of steps here was in a loop that is infinite for every launch. A counted loop, or
/// one whose exit depends on loaded data, may merely be long or have been given unsuitable test data.
bool isInEndlessLoop(const simt::Kernel& kernel, const SourceRange& place);

} // namespace tilescope::advisor
