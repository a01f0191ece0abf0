#pragma once

#include "core/simt/kernel.h"

// Which of a conversion's conditions a valid launch can break. One with a negative size, or with an `int` size that
// overflows, does not count as valid. A negative or zero stride does, and so does a size of zero.

namespace tilescope::analysis {

/// Whether a valid launch of `source` can break one of the assumptions that lifting it to `lifted` has made.
bool mayBreakAssumptions(const simt::Kernel& source, const simt::Kernel& lifted);

/// Whether a stride is a parameter of its own, such as a pitch, and not the size of something. It may then be negative.
bool isFreeStride(const simt::Kernel& kernel, const LaunchExpr& stride);

} // namespace tilescope::analysis
