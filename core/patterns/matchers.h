#pragma once

#include "core/patterns/pattern.h"
#include "core/patterns/traits.h"

namespace tilescope::patterns {

// One for each archetype. A matcher gives no evidence unless something speaks for its pattern, and leaves the
// confidence to `recognise`.

Match matchElementwise(const Traits& traits);
Match matchReduction(const Traits& traits);
Match matchGemm(const Traits& traits);

/// Adds an item of evidence at an op, unless that is null, and says whether it did.
bool weigh(Match& match, const simt::Op* at, std::string id, double weight, std::string text);

} // namespace tilescope::patterns
