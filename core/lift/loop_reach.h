#pragma once

#include "core/analysis/launch_values.h"
#include "core/rewrite/survey.h"

namespace tilescope::lift {

/// How far a counted loop's counter can get from its start.
struct Reach {
  analysis::LaunchValue distance;
  bool isExact; ///< Every lane gets that far.
  /// Each lane must compare the axis with the length of its own loop, and not the counter with the end. Either the
  /// start may lie so far past the end, as a sentinel does, that the counter would wrap; or `distance` may be far too
  /// large, and the lowering should stop at the longest of those lengths.
  bool needsOwnLength = false;
  bool hasModestStart = false; ///< Only indices and constants decide the start, or it is small.
};

/// Nothing if only the data decides it.
std::optional<Reach> reachOf(const rewrite::Survey& survey, const simt::Op& loop);

} // namespace tilescope::lift
