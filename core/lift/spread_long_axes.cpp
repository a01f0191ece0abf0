#include "core/analysis/axis_use.h"
#include "core/analysis/dependence.h"
#include "core/lift/passes.h"
#include "core/rewrite/axis_edits.h"
#include "core/rewrite/survey.h"

namespace tilescope::lift {

using namespace rewrite;
using namespace simt;

Outcome spreadLongAxes(Kernel& kernel) {
  const Survey survey(kernel);
  if (!analysis::orderedBuffers(survey.kernel, survey.facts).empty()) return {};
  for (const int axis : analysis::axesIn(analysis::surveyAxisUse(kernel).whole)) {
    const auto needsLoopAxis = [&](const Op& op) {
      if (op.code == Opcode::Store) return !survey.variesAlong(op.index(), axisBit(axis));
      return (op.axes & axisBit(axis)) != 0 || isAtomic(op.code) || synchronises(op.code);
    };
    Axis spread = kernel.axes[axis];
    if (spread.extent.isConstant() || !hasRoomForAxes(kernel, 1) ||
        findOp(survey.kernel.region, needsLoopAxis) != nullptr)
      continue;
    spread.kind = Axis::Kind::Parallel;
    renameAxis(kernel, axis, addAxis(kernel, spread));
    return {true, "the iterations over '" + spread.name + "' are independent, so they became a dimension of the grid"};
  }
  return {};
}

} // namespace tilescope::lift
