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

/// Nothing unless the tests of the threads have that form, and their distances differ by constants.
std::optional<LoopBound> boundOf(Terms& terms, const Lanes& test, std::span<const int> threads, Term iteration);

} // namespace tilescope::lift::symbolic
