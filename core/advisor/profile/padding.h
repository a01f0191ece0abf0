#pragma once

#include "core/advisor/profile/profiler.h"
#include "core/advisor/profile/source_facts.h"

namespace tilescope::advisor {

/// For each shared array with bank conflicts, finds the smallest padding that removes the most, by replaying the
/// sampled requests at the padded addresses.
void findPaddings(const simt::Kernel& kernel, const SourceFacts& source, Observation& seen);

/// The extents of a shared array, outermost first. Empty for a dynamic array, a single variable or any other buffer.
std::vector<int64_t> declaredShape(const simt::Kernel& kernel, const SourceFacts& source, int wanted);

} // namespace tilescope::advisor
