#include "core/patterns/partial.h"

#include "core/patterns/matchers.h"

namespace tilescope::patterns {

Recognition recognisePartial(const simt::Kernel& outline, const SourceRange& name) {
  Recognition found = recognise(outline);
  found.diagnostics.clear(); // Advice would be about code that was not read.
  constexpr double mostConfidence = 0.6;
  double excess = -mostConfidence;
  for (const Evidence& item : found.best.evidence) excess += item.weight;
  if (excess <= 0) return found;

  // Every match loses as much, so that they keep their order.
  const auto discount = [&](Match& match) {
    match.evidence.push_back({"partly_read", -excess, name, "Only a part of the kernel could be read."});
    match.confidence = confidenceOf(match);
  };
  discount(found.best);
  for (Match& match : found.runnersUp) discount(match);
  return found;
}

} // namespace tilescope::patterns
