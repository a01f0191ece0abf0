#pragma once

#include "core/base/control_views.h"
#include "core/base/walk.h"

#include <vector>

namespace tilescope::advisor {

/// For each value of a body of either IR, whether it is computed from what `isLoad` ops give. Control flow does not
/// count.
template <class Body, class IsLoad>
std::vector<bool> loadedValues(const Body& body, IsLoad isLoad) {
  std::vector<bool> isLoaded(body.values.size());
  bool hasGrown = true;
  const auto mark = [&](auto value, bool is) {
    if (!is || isLoaded[value]) return;
    isLoaded[value] = true;
    hasGrown = true;
  };
  const auto visit = [&](const auto& op) {
    const bool takesLoaded = std::ranges::any_of(op.operands, [&](auto operand) { return isLoaded[operand]; });
    for (size_t at = 0; at < op.results.size(); ++at) {
      if (op.regions.empty()) {
        mark(op.results[at], takesLoaded || isLoad(op));
      } else if (isLoop(op.code)) {
        mark(op.results[at], isLoaded[LoopView(op).leaving()[at]]);
      } else {
        for (const bool arm : {true, false}) mark(op.results[at], isLoaded[BranchView(op).yielded(arm)[at]]);
      }
    }
    if (!isLoop(op.code)) return;
    const LoopView loop(op);
    for (size_t at = 0; at < loop.carried().size(); ++at)
      mark(loop.carried()[at], isLoaded[loop.initial()[at]] || isLoaded[loop.next()[at]]);
  };
  while (hasGrown) {
    hasGrown = false;
    walk(body.region, visit);
  }
  return isLoaded;
}

} // namespace tilescope::advisor
