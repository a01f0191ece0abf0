#pragma once

#include "core/lift/terms/terms.h"

// Guesses at the path that a long loop takes. They only propose an invariant, which is then proved.

namespace tilescope::lift::symbolic {

bool holdsForLargeSizes(Terms& terms, Term condition);
/// Whether it is a test such as `n < i + 4`, which holds only at the edge of an array.
bool isPastSize(Terms& terms, Term condition);
/// An index as it is once a pipeline's guarded prologue has run in full. The guards are added to `conditions`.
Term withLargeSizes(Terms& terms, Term index, Term& conditions);

} // namespace tilescope::lift::symbolic
