#include "core/lift/passes.h"

#include "core/analysis/launch_values.h"
#include "core/lift/rewrite.h"

namespace tilescope::lift {
namespace {

using namespace simt;

/// A comparison that says `index(axis) < limit`, or the opposite.
struct Bound {
  int axis;
  analysis::LaunchValue limit;
  bool holdsBelow;
};

std::optional<Bound> boundOf(const Kernel& kernel, const analysis::Facts& facts, const Op& op) {
  if (op.code < Opcode::SLt || op.code > Opcode::UGe) return std::nullopt;
  const bool isUnsigned = op.code >= Opcode::ULt;
  // In the order <, <=, >, >=.
  const int relation = static_cast<int>(op.code) - static_cast<int>(isUnsigned ? Opcode::ULt : Opcode::SLt);
  for (const int side : {0, 1}) {
    ValueId position = op.operands[side];
    if (facts.isDefinedBy(position, Opcode::SExt)) position = facts.definition(position).operands[0];
    if (!facts.isDefinedBy(position, Opcode::Index)) continue;
    const int axis = facts.definition(position).target;
    auto limit = analysis::launchValueOf(kernel, facts, op.operands[1 - side], isUnsigned);
    if (!limit || kernel.axes[axis].kind == Axis::Kind::Thread) continue;
    const bool holdsBelow = (relation < 2) == (side == 0);
    const bool holdsAtLimit = relation % 2 == 1;
    if (holdsBelow == holdsAtLimit) limit->expr = limit->expr + LaunchExpr::constant(1);
    return Bound{axis, *limit, holdsBelow};
  }
  return std::nullopt;
}

/// The kernel as the lanes below the bound see it, or those past it.
Kernel assuming(Kernel kernel, const analysis::Facts& facts, const Bound& bound, bool below) {
  rewriteOps(kernel, [&](Builder& builder, Op& op) -> Replacement {
    const auto same = op.results.size() == 1 ? boundOf(kernel, facts, facts.definition(op.result())) : std::nullopt;
    if (!same || same->axis != bound.axis || same->limit.expr != bound.limit.expr ||
        same->limit.conditions != bound.limit.conditions)
      return std::nullopt;
    return std::vector{builder.boolean(same->holdsBelow == below)};
  });
  simplify(kernel);
  return kernel;
}

bool cutOnce(Kernel& kernel) {
  const analysis::Facts facts = analysis::Facts::of(kernel);
  std::optional<Bound> bound;
  const auto cuts = [&](const Op& op) {
    bound = boundOf(kernel, facts, op);
    if (!bound) return false;
    const Kernel beyond = assuming(kernel, facts, *bound, false);
    return findOp(beyond.region, [](const Op& effect) { return writesMemory(effect.code); }) == nullptr;
  };
  if (findOp(kernel.region, cuts) == nullptr) return false;
  kernel = assuming(kernel, facts, *bound, true);
  LaunchExpr& extent = kernel.axes[bound->axis].extent;
  extent = LaunchExpr::binary(LaunchExpr::Kind::Min, bound->limit.expr, extent);
  analysis::addConditions(kernel.assumptions, bound->limit.conditions);
  return true;
}

} // namespace

Outcome cutAxesToBounds(Kernel& kernel) {
  int cut = 0;
  while (cutOnce(kernel)) ++cut;
  if (cut == 0) return {false, "no bound on an axis guards every effect"};
  return {true, std::to_string(cut) + " guards became extents"};
}

} // namespace tilescope::lift
