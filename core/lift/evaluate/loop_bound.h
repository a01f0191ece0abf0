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

/// A thread that has finished must stay so while the longest loop runs, even if its counter would wrap. So where the
/// threads start at unrelated values, this compares what each has travelled with its distance. The test has a bound.
Lanes withoutStarts(Terms& terms, Lanes test, std::span<const int> threads, Term iteration);

} // namespace tilescope::lift::symbolic
