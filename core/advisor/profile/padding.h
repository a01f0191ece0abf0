#pragma once

#include "core/advisor/profile/profiler.h"
#include "core/advisor/profile/source_facts.h"

namespace tilescope::advisor {

/// For each shared array with bank conflicts, finds the smallest padding that removes the most, by replaying the
/// sampled requests at the padded addresses.
void findPaddings(const simt::Kernel& kernel, const SourceFacts& source, Observation& seen);

} // namespace tilescope::advisor
