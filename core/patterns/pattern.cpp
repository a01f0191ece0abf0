#include "core/patterns/matchers.h"

#include <algorithm>
#include <cmath>

namespace tilescope::patterns {

bool weigh(Match& match, const simt::Op* at, std::string id, double weight, std::string text) {
  if (at) match.evidence.push_back({std::move(id), weight, userRange(at->origins), std::move(text)});
  return at != nullptr;
}

Recognition recognise(const simt::Kernel& kernel) {
  std::vector<Match> matches;
  try {
    const Traits traits(kernel);
    matches = {matchElementwise(traits), matchReduction(traits), matchGemm(traits)};
  } catch (const TooLarge&) {
    return {};
  }
  std::erase_if(matches, [](const Match& match) { return match.evidence.empty(); });
  for (Match& match : matches) {
    double sum = 0;
    for (const Evidence& item : match.evidence) sum += item.weight;
    match.confidence = sum > 0 ? std::min(std::round(sum * 100) / 100, 1.0) : 0;
  }
  std::ranges::sort(matches, {}, [](const Match& match) { return std::pair(-match.confidence, match.archetype); });
  if (matches.empty() || matches.front().confidence < 0.5) return {{}, std::move(matches)};
  return {matches.front(), {matches.begin() + 1, matches.end()}};
}

} // namespace tilescope::patterns
