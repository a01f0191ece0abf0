#pragma once

#include "core/patterns/pattern.h"

namespace tilescope::patterns {

struct Recognised {
  std::string name;
  SourceRange range;
  Recognition recognition;
};

/// Every kernel in CUDA text. The test fails if there is none, or one is refused.
std::vector<Recognised> recogniseAll(const std::string& text);
/// The best match, then the runners-up.
std::vector<Match> matchesOf(const Recognition& recognition);
/// All scores, evidence and diagnostics, with their lines.
std::string describe(const Recognition& recognition);

} // namespace tilescope::patterns
