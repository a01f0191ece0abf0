#pragma once

#include "core/lift/recognise/contests.h"

namespace tilescope::lift::symbolic {

/// The index that threads pass on together with the best of their values, as a minimum over the positions that hold the
/// best of all. Each thread has to have found its own in a loop. Ties go the way that they do in the source.
std::optional<Term> asArgmax(Terms& terms, const Trace& trace, Extrema& extrema, Term index);

} // namespace tilescope::lift::symbolic
