#pragma once

#include "core/simt/kernel.h"

namespace tilescope::advisor {

/// Whether a simulation that ran out of steps at this place was in a loop that no other launch would end. A loop that
/// counts, or that reads its way to the end, may only be long, or have met invented data.
bool isInEndlessLoop(const simt::Kernel& kernel, const SourceRange& place);

} // namespace tilescope::advisor
