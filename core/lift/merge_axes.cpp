#include "core/lift/passes.h"

#include "core/analysis/overlap.h"
#include "core/rewrite/axis_edits.h"
#include "core/rewrite/survey.h"

#include <algorithm>
#include <bit>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

/// Two loop axes that step through one buffer alike, and that no op has together.
std::optional<std::pair<int, int>> findTwins(const Kernel& kernel) {
  const Survey survey(kernel);
  std::set<AxisSet> together;
  std::map<std::pair<int, analysis::Polynomial>, std::set<int>> alike;
  walk(survey.kernel.region, [&](const Op& op) {
    together.insert((op.axes | analysis::operandAxes(op, survey.axes)) & survey.loopAxes);
    if (!accessesMemory(op.code)) return;
    for (const int axis : analysis::axesIn(survey.axes[op.index()] & survey.loopAxes))
      if (const auto stride = analysis::strideAlong(survey.facts, survey.axes, op.index(), axis))
        alike[{op.target, *stride}].insert(axis);
  });
  for (const auto& [steps, axes] : alike)
    for (const int first : axes)
      for (const int second : axes) {
        const AxisSet both = axisBit(first) | axisBit(second);
        if (first < second && kernel.axes[first].extent == kernel.axes[second].extent &&
            std::ranges::none_of(together, [&](AxisSet set) { return (set & both) == both; }))
          return std::pair(first, second);
      }
  return std::nullopt;
}

} // namespace

Outcome mergeAxes(Kernel& kernel) {
  int merged = 0;
  for (; std::popcount(kernel.axesOfKind(Axis::Kind::Loop)) > 1; ++merged) {
    const auto twins = findTwins(kernel);
    if (!twins) break;
    renameAxis(kernel, twins->second, twins->first);
    simplify(kernel);
  }
  return {merged > 0, merged > 0 ? counted(merged, "loop") + " ran over the same elements as another" : ""};
}

} // namespace tilescope::lift
