#pragma once

#include "core/advisor/model.h"

namespace tilescope::advisor {

/// A source line's part of the modelled time, and what would shorten it.
struct CostlyLine {
  SourceRange range;
  double share = 0;  ///< Of the time that the kernel takes beyond its launch.
  std::string cause; ///< A sentence.
  std::string fix;
  /// How many times as fast the whole kernel is modelled to be after the fix. Missing if the line has no waste.
  std::optional<double> gain;
  bool isBound = false; ///< The fix cannot be modelled, so the gain is what it would be if the line cost nothing.
  std::optional<SourceEdit> edit;
};

/// Up to `count`, the costliest first. The inspection must have a model, and `advice` is the kernel's diagnostics.
std::vector<CostlyLine> costliestLines(const Inspection& inspection, const std::vector<Diagnostic>& advice,
                                       size_t count);

} // namespace tilescope::advisor
