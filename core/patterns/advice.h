#pragma once

#include "core/patterns/pattern.h"
#include "core/patterns/traits.h"

namespace tilescope::patterns {

/// Warnings about an uncertain match (W200 to W203), and advice on making such a kernel faster (I600, I601).
std::vector<Diagnostic> adviseOn(const Recognition& recognition, const Traits& traits);

} // namespace tilescope::patterns
