#include "core/patterns/partial.h"

#include "core/patterns/matchers.h"

#include <utility>

namespace tilescope::patterns {

Recognition recognisePartial(const simt::Kernel& outline, const SourceRange& name, bool isGuess) {
  Recognition found = recognise(outline);
  found.diagnostics.clear(); // Advice would be about code that was not read.
  double excess = isGuess ? -0.3 : -0.6;
  for (const Evidence& item : found.best.evidence) excess += item.weight;
  if (excess <= 0) return found;

  // Every match loses as much, so that they keep their order.
  const auto discount = [&](Match& match) {
    match.evidence.push_back({"partly_read", -excess, name,
                              isGuess ? "The template is not instantiated, so its arguments were made up."
                                      : "Only a part of the kernel could be read."});
    match.confidence = confidenceOf(match);
  };
  discount(found.best);
  for (Match& match : found.runnersUp) discount(match);
  if (found.best.confidence < answerThreshold)
    found.runnersUp.insert(found.runnersUp.begin(), std::exchange(found.best, {}));
  return found;
}

} // namespace tilescope::patterns
