#include "core/lift/passes.h"

#include "core/rewrite/reindexer.h"
#include "core/simt/combiner.h"

#include <bit>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

size_t callDepth(const Origins& origins) { return origins.empty() ? 0 : origins.front().inlinedAt.size(); }

class ReductionJoiner {
public:
  ReductionJoiner(const Survey& survey, Builder& builder, const Op& reduction)
      : survey_(survey), builder_(builder), reduction_(reduction) {}

  /// Whether the value holds a reduction over loop axes that only this one reads.
  bool holdsReduction(ValueId value) const {
    const Op& op = survey_.facts.definition(value);
    if (survey_.uses[value] != 1) return false;
    if (op.code == Opcode::Reduce)
      return op.combiner == reduction_.combiner && (op.axes & ~survey_.loopAxes) == 0 &&
             (op.axes & reduction_.axes) == 0;
    if (op.code == Opcode::Select) return isNeutral(op.operands[2]) && holdsReduction(op.operands[1]);
    return op.code == reduction_.combiner && (holdsReduction(op.operands[0]) || holdsReduction(op.operands[1]));
  }

  /// Each part of the value gets a reduction of its own.
  std::optional<ValueId> join(ValueId value, ValueId mask, AxisSet maskAxes) {
    const Op& op = survey_.facts.definition(value);
    if (!holdsReduction(value)) return isSteady(value, mask) ? value : reduction(value, mask, reduction_.axes);
    if (op.code == Opcode::Reduce) {
      if ((op.axes & maskAxes) != 0) return std::nullopt;
      const Origins& origins = survey_.definitions[value]->origins;
      mergeOrigins(builder_.origins, origins);
      const ValueId joined =
          reduction(op.operands[0], builder_.apply(Opcode::And, {mask, op.operands[1]}), reduction_.axes | op.axes);
      // The kernel's `sum` says more than the `v` of the function that it is passed to.
      if (callDepth(origins) < callDepth(reduction_.origins)) inheritName(builder_.body(), value, joined);
      return joined;
    }
    if (op.code == Opcode::Select)
      return join(op.operands[1], builder_.apply(Opcode::And, {mask, op.operands[0]}),
                  maskAxes | survey_.axes[op.operands[0]]);
    const auto first = join(op.operands[0], mask, maskAxes);
    const auto second = join(op.operands[1], mask, maskAxes);
    return first && second ? std::optional(builder_.apply(op.code, {*first, *second})) : std::nullopt;
  }

private:
  bool isNeutral(ValueId value) const {
    return survey_.facts.isConstant(value, identityOf(reduction_.combiner, survey_.kernel.typeOf(value)));
  }

  /// The maximum of one value over all the threads of a block is that value.
  bool isSteady(ValueId value, ValueId mask) const {
    return isIdempotent(reduction_.combiner) && mask == reduction_.operands[1] && survey_.facts.isConstant(mask, 1) &&
           !survey_.variesAlong(value, reduction_.axes) && (reduction_.axes & survey_.loopAxes) == 0;
  }

  ValueId reduction(ValueId value, ValueId mask, AxisSet axes) {
    return builder_.append(
        {.code = Opcode::Reduce, .operands = {value, mask}, .combiner = reduction_.combiner, .axes = axes},
        builder_.typeOf(value));
  }

  const Survey& survey_;
  Builder& builder_;
  const Op& reduction_;
};

/// cuTile cannot shift a tile, but the scan of the lane before is the scan of what the lanes before hold.
Replacement scanOfShifted(Kernel& kernel, const Survey& survey, Builder& builder, const Op& at) {
  const Op& scan = survey.facts.definition(at.operands[0]);
  const analysis::Polynomial own = survey.facts.polynomial(at.operands[1]) + analysis::Polynomial(ScalarType::I32, 1);
  const int axis = std::countr_zero(at.axes);
  const std::vector<ValueId> atoms = own.atoms();
  if (scan.code != Opcode::Scan || scan.operands.size() > 2 || scan.axes != at.axes ||
      !survey.facts.isConstant(scan.operands[1], 1) || atoms.size() != 1 ||
      own != analysis::Polynomial::atom(ScalarType::I32, atoms.front()) ||
      !survey.facts.isDefinedBy(atoms.front(), Opcode::Index) || survey.facts.definition(atoms.front()).target != axis)
    return std::nullopt;
  const ValueId exists = builder.apply(Opcode::SGe, {at.operands[1], builder.integer(ScalarType::I32, 0)});
  const auto shifted = valueAt(kernel, survey, builder, scan.operands[0], axis, at.operands[1], at.axes, exists);
  if (!shifted) return std::nullopt;
  return std::vector{
      builder.append({.code = Opcode::Scan, .operands = {*shifted, exists}, .combiner = scan.combiner, .axes = at.axes},
                     builder.typeOf(*shifted))};
}

} // namespace

Outcome joinReductions(Kernel& kernel) {
  if (findOp(kernel.region, [](const Op& op) { return crossesLanes(op.code); }) == nullptr) return {};
  const Survey survey(kernel);
  const int joined = editOps(kernel, survey, [&](Builder& place, const Op& op) -> Replacement {
    if (op.code == Opcode::At && op.operands.size() > 2) return std::nullopt;
    if (op.code == Opcode::At && !survey.variesAlong(op.operands[0], op.axes)) return std::vector{op.operands[0]};
    if (op.code == Opcode::At)
      return tryBuilding(place, [&](Builder& builder) { return scanOfShifted(kernel, survey, builder, op); });
    if (op.code != Opcode::Reduce) return std::nullopt;
    return tryBuilding(place, [&](Builder& builder) -> Replacement {
      ReductionJoiner joiner(survey, builder, op);
      if (!joiner.holdsReduction(op.operands[0])) return std::nullopt;
      const auto value = joiner.join(op.operands[0], op.operands[1], survey.axes[op.operands[1]]);
      return value ? Replacement(std::vector{*value}) : std::nullopt;
    });
  });
  return {joined > 0, joined > 0 ? counted(joined, "reduction") + " absorbed the reductions that fed it" : ""};
}

} // namespace tilescope::lift
