#pragma once

#include "core/advisor/profile/profiler.h"
#include "core/advisor/profile/source_facts.h"

namespace tilescope::advisor {

/// For each shared array with bank conflicts, finds the least padding that does most against them, by counting its
/// kept requests again at the addresses that they would have.
void findPaddings(const simt::Kernel& kernel, const SourceFacts& source, Observation& seen);

} // namespace tilescope::advisor
