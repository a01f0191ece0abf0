#pragma once

#include "core/lift/evaluate/trace.h"

namespace tilescope::lift::symbolic {

/// Finds scans, and rewrites reductions over tuples as plain ones: an online softmax, Welford's mean and variance, and
/// an argmax, in any mix of loops and merges between threads. With `mayAssume`, it may ask that every thread has an
/// element.
void recogniseCollectives(Terms& terms, Trace& trace, bool mayAssume);

} // namespace tilescope::lift::symbolic
