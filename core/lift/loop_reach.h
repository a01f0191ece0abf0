#pragma once

#include "core/analysis/launch_values.h"
#include "core/lift/survey.h"

namespace tilescope::lift {

/// How far a counted loop's counter can get from its start.
struct Reach {
  analysis::LaunchValue distance;
  bool isExact; ///< Every lane gets that far.
  /// The start may lie far past the end, as a sentinel does, so that the start plus the distance wraps.
  bool mayWrap = false;
  bool hasModestStart = false; ///< Only indices and constants decide the start, or it is small.
};

/// Nothing if only the data decides it.
std::optional<Reach> reachOf(const Survey& survey, const simt::Op& loop);

} // namespace tilescope::lift
