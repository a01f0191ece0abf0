#include "core/analysis/nan.h"

#include "core/base/walk.h"

#include <cmath>
#include <utility>

namespace tilescope::analysis {

using namespace simt;

std::vector<bool> mayBeNan(const Kernel& kernel) {
  std::vector<bool> nan(kernel.values.size());
  bool changed = true;
  const auto note = [&](ValueId value, bool may) {
    changed |= may && !nan[value];
    if (may) nan[value] = true;
  };
  // From the last of one list to the last of the other, which skips conditions, bounds and counters.
  const auto flow = [&](const std::vector<ValueId>& from, const std::vector<ValueId>& to) {
    for (auto source = from.rbegin(), target = to.rbegin(); source != from.rend() && target != to.rend();)
      note(*target++, nan[*source++]);
  };
  std::vector<bool> isTrue(kernel.values.size());
  const auto mayBeEmpty = [&](const Op& reduction) {
    return !isTrue[reduction.operands[1]] || (reduction.axes & kernel.axesOfKind(Axis::Kind::Loop)) != 0;
  };
  const auto visit = [&](const Op& op) {
    if (op.code == Opcode::Const) isTrue[op.result()] = op.bits == 1;
    for (const Region& nested : op.regions) {
      flow(op.operands, nested.arguments);
      flow(nested.ops.back().operands, op.code == Opcode::If ? op.results : nested.arguments);
      flow(op.code == Opcode::Loop ? exitOf(op).operands : nested.arguments, op.results);
    }
    for (const ValueId result : op.results) {
      if (!op.regions.empty() || !isFloat(kernel.typeOf(result))) continue;
      const bool picks = op.combiner == Opcode::FMin || op.combiner == Opcode::FMax;
      if (op.code == Opcode::Const)
        note(result, std::isnan(decodeFloat(kernel.typeOf(result), op.bits)));
      else if (op.code == Opcode::FMin || op.code == Opcode::FMax)
        note(result, nan[op.operands[0]] && nan[op.operands[1]]);
      else if (op.code == Opcode::Select)
        note(result, nan[op.operands[1]] || nan[op.operands[2]]);
      else
        note(result, op.code != Opcode::Reduce || !picks || nan[op.operands[0]] || mayBeEmpty(op));
    }
  };
  while (std::exchange(changed, false)) walk(kernel.region, visit);
  return nan;
}

} // namespace tilescope::analysis
