#pragma once

#include "core/lift/evaluate/lanes.h"
#include "core/lift/terms/integers.h"

namespace tilescope::lift::symbolic {

/// A loop that goes on while `step * iteration < distance`, in the thread that stays longest.
struct LoopBound {
  Linear distance;
  int64_t step = 1;
  /// No loop that ends makes more iterations.
  analysis::Wide mostIterations = 0;
};

/// `left != 0`, for a counter that goes down by one, as `iteration < left at the start`. Any other test stays as it is.
Term asUpperBound(Terms& terms, Term test, Term iteration);

/// Nothing unless the tests of the threads have that form, with one step.
std::optional<LoopBound> boundOf(Terms& terms, const Lanes& test, const Lanes& mask, std::span<const int> threads,
                                 Term iteration);

} // namespace tilescope::lift::symbolic
