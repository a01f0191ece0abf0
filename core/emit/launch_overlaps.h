#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::emit {

/// A call of `_check_apart`, or of `_unaliased`, whose result replaces the first of the arrays.
struct OverlapStep {
  bool copies = false;
  std::string starts;                  ///< Which overlaps it concerns: "any", "same" or "shifted".
  std::vector<LaunchCondition> unless; ///< If there are any, it is skipped where they all hold.
  std::vector<size_t> arrays;          ///< Among the program's arguments.
  /// If it is set and these hold, no copy is needed where the views are the same.
  std::optional<std::vector<LaunchCondition>> inPlace;
};

/// What a launcher does about arrays that overlap. The refusals come first, since a copy hides an overlap.
std::vector<OverlapStep> overlapSteps(const tile::Program& program);

} // namespace tilescope::emit
