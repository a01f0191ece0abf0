#pragma once

#include "core/lift/evaluate/trace.h"

namespace tilescope::lift::symbolic {

/// Whatever the algorithm, a scan stores sums whose terms are ever longer prefixes of one list. Each such value becomes
/// a `scan` op of that list and its length, with the combiner as its `target`.
void recogniseScans(Terms& terms, std::vector<Effect>& effects);

} // namespace tilescope::lift::symbolic
