#pragma once

#include "core/patterns/pattern.h"
#include "core/patterns/traits.h"

namespace tilescope::patterns {

/// Doubts about the answer (W200 to W203), and what usually makes a kernel of its kind faster (I600, I601).
std::vector<Diagnostic> adviseOn(const Recognition& recognition, const Traits& traits);

} // namespace tilescope::patterns
