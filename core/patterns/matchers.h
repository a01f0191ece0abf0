#pragma once

#include "core/patterns/pattern.h"
#include "core/patterns/traits.h"

namespace tilescope::patterns {

// One for each archetype, in the file of its name. A matcher gives no evidence unless something speaks for its
// pattern, and leaves the confidence to `recognise`.

Match matchElementwise(const Traits& traits);
Match matchGemm(const Traits& traits);
Match matchReduction(const Traits& traits);
Match matchScan(const Traits& traits);
Match matchStencil(const Traits& traits);
Match matchHistogram(const Traits& traits);
Match matchSparse(const Traits& traits);
Match matchConvolution(const Traits& traits);
Match matchPooling(const Traits& traits);
Match matchNormalization(const Traits& traits);
Match matchAttention(const Traits& traits);
Match matchRope(const Traits& traits);
Match matchKvCache(const Traits& traits);
Match matchEmbedding(const Traits& traits);
Match matchQuantization(const Traits& traits);
Match matchFft(const Traits& traits);
Match matchSorting(const Traits& traits);
/// Builds on what the others found.
Match matchFused(const Traits& traits, const std::vector<Match>& others);
/// Adds each proof as evidence for its archetype, and against those that it rules out.
void weighProofs(std::vector<Match>& matches, const Proofs& proofs);

/// From here up, a match is an answer.
constexpr double answerThreshold = 0.5;

/// Adds an item of evidence at an op, unless that is null, and says whether it did.
bool weigh(Match& match, const simt::Op* at, std::string id, double weight, std::string text);
/// The sum of the weights, held between 0 and 1.
double confidenceOf(const Match& match);
/// Null if the match has no such item.
const Evidence* findEvidence(const Match& match, std::string_view id);

} // namespace tilescope::patterns
