#include "core/lift/passes.h"

#include "core/analysis/evaluate.h"
#include "core/analysis/launch_values.h"
#include "core/analysis/prover.h"
#include "core/lift/axis_bound.h"
#include "core/rewrite/survey.h"
#include "core/simt/combiner.h"
#include "core/simt/typing.h"

#include <algorithm>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

/// The outcome of a comparison below the bound, if it says the same as the bound or the opposite.
std::optional<bool> outcomeBelow(const Survey& survey, const Bound& bound, ValueId value) {
  const auto same = boundOf(survey.kernel, survey.facts, survey.facts.definition(value));
  if (!same || same->axis != bound.axis || same->limit.expr != bound.limit.expr ||
      same->limit.conditions != bound.limit.conditions)
    return std::nullopt;
  return same->holdsBelow;
}

/// The values that are constants at every point past a bound.
class Beyond {
public:
  Beyond(const Survey& survey, const Bound& bound) : survey_(survey), bound_(bound) {}

  /// Nothing that the points past the bound do reaches memory.
  bool isIdle(const Region& region) {
    const AxisSet axis = axisBit(bound_.axis);
    const bool isLoopAxis = (axis & survey_.loopAxes) != 0;
    return std::ranges::all_of(region.ops, [&](const Op& op) {
      if (op.code == Opcode::If)
        if (const auto taken = of(op.operands[0])) return isIdle(op.regions[*taken != 0 ? 0 : 1]);
      if (!std::ranges::all_of(op.regions, [&](const Region& nested) { return isIdle(nested); })) return false;
      if (crossesLanes(op.code) && (op.axes & axis) != 0) return op.code == Opcode::Reduce && addsNothing(op);
      if (isLoopAxis && (analysis::operandAxes(op, survey_.axes) & axis) == 0) return true;
      if (op.code == Opcode::Trap) return isIdleTrap(op);
      return writesMemory(op.code) ? of(op.predicate()) == 0 : info(op.code).effect != Effect::Reports;
    });
  }

private:
  /// A trap that does not depend on the axis is left to the points below the bound.
  bool isIdleTrap(const Op& trap) {
    const AxisSet axis = axisBit(bound_.axis);
    if (((analysis::operandAxes(trap, survey_.axes) | survey_.controlOf(trap)) & axis) == 0) return true;
    if (trap.operands.empty() || of(trap.operands[0]) != 0) return false;
    // It must go on depending on a loop axis, or it would run even where the axis has no points.
    return (axis & survey_.loopAxes) == 0 ||
           std::ranges::any_of(survey_.facts.conjuncts(trap.operands[0]), [&](ValueId guard) {
             return survey_.variesAlong(guard, axis) && !outcomeBelow(survey_, bound_, guard);
           });
  }

  bool addsNothing(const Op& reduction) {
    return of(reduction.operands[1]) == 0 ||
           of(reduction.operands[0]) == identityOf(reduction.combiner, survey_.kernel.typeOf(reduction.result()));
  }

  std::optional<uint64_t> of(ValueId value) {
    if (!survey_.variesAlong(value, axisBit(bound_.axis))) return survey_.facts.constant(value);
    if (const auto found = known_.find(value); found != known_.end()) return found->second;
    return known_[value] = evaluate(value);
  }

  std::optional<uint64_t> evaluate(ValueId value) {
    const Op& op = survey_.facts.definition(value);
    const ScalarType type = survey_.kernel.typeOf(value);
    if (const auto below = outcomeBelow(survey_, bound_, value)) return *below ? 0 : 1;
    if (op.code == Opcode::Load) return of(op.predicate()) == 0 ? std::optional<uint64_t>(0) : std::nullopt;
    if (op.code == Opcode::Reduce) return addsNothing(op) ? std::optional(identityOf(op.combiner, type)) : std::nullopt;
    if (!isPure(op.code) || crossesLanes(op.code) || op.operands.empty() || op.code == Opcode::Call)
      return std::nullopt;
    if (op.code == Opcode::Select) {
      if (const auto taken = of(op.operands[0])) return of(op.operands[*taken != 0 ? 1 : 2]);
      return of(op.operands[1]) == of(op.operands[2]) ? of(op.operands[1]) : std::nullopt;
    }
    std::vector<uint64_t> operands;
    for (const ValueId operand : op.operands)
      if (const auto bits = of(operand)) operands.push_back(*bits);
    if (op.code == Opcode::And && std::ranges::count(operands, 0) > 0) return 0;
    if (op.code == Opcode::Or && type == ScalarType::I1 && std::ranges::count(operands, 1) > 0) return 1;
    if (operands.size() < op.operands.size()) return std::nullopt;
    return analysis::evaluate(op.code, survey_.kernel.typeOf(op.operands[0]), type, operands);
  }

  const Survey& survey_;
  const Bound& bound_;
  std::map<ValueId, std::optional<uint64_t>> known_;
};

/// `tries` counts the bounds that were tested, each by a walk over the whole kernel.
bool cutOnce(Kernel& kernel, int& tries) {
  constexpr int maxTries = 256;
  const Survey survey(kernel);
  std::optional<Bound> bound;
  const auto cuts = [&](const Op& op) {
    bound = boundOf(survey.kernel, survey.facts, op);
    return bound && ++tries <= maxTries && Beyond(survey, *bound).isIdle(survey.kernel.region);
  };
  if (findOp(survey.kernel.region, cuts) == nullptr) return false;
  editOps(kernel, survey, [&](Builder& builder, const Op& op) -> Replacement {
    // It will be read even where the axis has no points, so its array may be absent. See loops_to_axes.cpp.
    if (op.code == Opcode::Load && survey.variesAlong(op.predicate(), axisBit(bound->axis) & survey.loopAxes) &&
        !survey.variesAlong(op.index(), survey.loopAxes))
      kernel.buffers[op.target].isOverread = true;
    const auto outcome = isComparison(op.code) ? outcomeBelow(survey, *bound, op.result()) : std::nullopt;
    return outcome ? Replacement(std::vector{builder.boolean(*outcome)}) : std::nullopt;
  });
  LaunchExpr& extent = kernel.axes[bound->axis].extent;
  analysis::Prover prover(survey.kernel, survey.facts);
  extent = prover.showsAtLeast(prover.formOf(extent - bound->limit.expr), 0)
               ? bound->limit.expr
               : LaunchExpr::binary(LaunchExpr::Kind::Min, bound->limit.expr, extent);
  analysis::addConditions(kernel.assumptions, bound->limit.conditions);
  simplify(kernel);
  return true;
}

} // namespace

Outcome cutAxesToBounds(Kernel& kernel) {
  int cut = 0;
  for (int tries = 0; cutOnce(kernel, tries);) ++cut;
  if (cut == 0) return {false, "no bounds check guards all the stores"};
  return {true, counted(cut, "guard") + " became the extent of an axis"};
}

} // namespace tilescope::lift
