#pragma once

#include "core/analysis/facts.h"

#include <set>

namespace tilescope::analysis {

// This takes the kernel to be race-free: two threads meet at an element only across a barrier or a fence. It needs
// accesses of one element, and of one size for each buffer.

/// The buffers in which the order of two accesses may matter, other than a read and the write computed from it.
/// All shared and local memory that is used is among them.
std::set<int> orderedBuffers(const simt::Kernel& kernel, const Facts& facts);

} // namespace tilescope::analysis
