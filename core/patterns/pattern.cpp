#include "core/patterns/matchers.h"

#include <algorithm>
#include <cmath>

namespace tilescope::patterns {

bool weigh(Match& match, const simt::Op* at, std::string id, double weight, std::string text) {
  if (at) match.evidence.push_back({std::move(id), weight, userRange(at->origins), std::move(text)});
  return at != nullptr;
}

Recognition recognise(const simt::Kernel& kernel) {
  const Traits traits(kernel);
  std::vector<Match> matches;
  for (const auto matcher : {matchElementwise, matchReduction, matchGemm}) {
    Match match = matcher(traits);
    double sum = 0;
    for (const Evidence& item : match.evidence) sum += item.weight;
    match.confidence = std::clamp(std::round(sum * 100) / 100, 0.0, 1.0) + 0.0; // Never minus zero.
    if (!match.evidence.empty()) matches.push_back(std::move(match));
  }
  std::ranges::sort(matches, {}, [](const Match& match) { return std::pair(-match.confidence, match.archetype); });
  if (matches.empty() || matches.front().confidence < 0.5) return {{}, std::move(matches)};
  return {matches.front(), {matches.begin() + 1, matches.end()}};
}

} // namespace tilescope::patterns
