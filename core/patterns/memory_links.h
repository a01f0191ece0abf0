#pragma once

#include "core/patterns/indexing.h"

namespace tilescope::patterns {

/// The writes whose values a load probably reads. Like all evidence it is a good guess, and no proof.
std::vector<const Access*> feedersOf(const Flow& flow, const Indexing& indexing, const Access& load);

} // namespace tilescope::patterns
