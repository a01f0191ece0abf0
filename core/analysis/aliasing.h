#pragma once

#include "core/analysis/facts.h"
#include "core/base/pointer_use.h"

namespace tilescope::analysis {

// What a launcher must know of a kernel's pointers. These need accesses of one element, and take the kernel to be
// race-free, also where two pointers are one array.

/// The pairs of pointer parameters that may overlap although the kernel writes one or both.
std::vector<Aliasing> pairsThatMayCoincide(const simt::Kernel& kernel, const Facts& facts);

/// One for each parameter.
std::vector<PointerUse> pointerUses(const simt::Kernel& kernel, const Facts& facts);

} // namespace tilescope::analysis
