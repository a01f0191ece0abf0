#include "core/lift/passes.h"

#include "core/lift/axis_bound.h"
#include "core/rewrite/survey.h"

namespace tilescope::lift {

using namespace rewrite;
using namespace simt;

Outcome assumeRowsInside(Kernel& kernel) {
  const Survey survey(kernel);
  const auto boundIn = [&](ValueId test) {
    const bool isNegated = survey.facts.isDefinedBy(test, Opcode::Not);
    auto bound = boundOf(survey.kernel, survey.facts,
                         survey.facts.definition(isNegated ? survey.facts.definition(test).operands[0] : test));
    if (bound) bound->holdsBelow ^= isNegated;
    return bound;
  };
  const int assumed = editOps(kernel, survey, [&](Builder& builder, const Op& op) -> Replacement {
    if (op.code != Opcode::And && op.code != Opcode::Or) return std::nullopt;
    const bool isInside = op.code == Opcode::Or;
    const auto rows = boundIn(op.operands[0]);
    const auto columns = boundIn(op.operands[1]);
    if (!rows || !columns || rows->axis == columns->axis || rows->holdsBelow != isInside ||
        columns->holdsBelow != isInside || ((axisBit(rows->axis) | axisBit(columns->axis)) & survey.loopAxes) != 0)
      return std::nullopt;
    analysis::addConditions(kernel.assumptions, rows->limit.conditions);
    analysis::addConditions(kernel.assumptions, {{kernel.axes[rows->axis].extent, rows->limit.expr,
                                                  "the grid must not reach past the data"}});
    return std::vector{builder.boolean(isInside)};
  });
  return {assumed > 0,
          assumed > 0 ? "the launcher tests that the grid ends with the rows, so the guard always holds" : ""};
}

} // namespace tilescope::lift
