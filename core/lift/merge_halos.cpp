#include "core/lift/passes.h"

#include "core/analysis/prover.h"
#include "core/lift/survey.h"

#include <algorithm>

namespace tilescope::lift {
namespace {

using namespace simt;

/// Whether `wanted` holds wherever `known` does and the condition has the outcome `holds`.
bool follows(const Survey& survey, ValueId wanted, ValueId known, ValueId condition, bool holds) {
  const std::vector<ValueId> given = survey.facts.conjuncts(known);
  // Where a conjunction fails, any one of its parts may.
  const std::vector<ValueId> cases = holds ? std::vector{condition} : survey.facts.conjuncts(condition);
  return std::ranges::all_of(cases, [&](ValueId part) {
    analysis::Prover prover(survey.kernel, survey.facts);
    prover.assume(part, 0, holds);
    prover.assume(known);
    return std::ranges::all_of(survey.facts.conjuncts(wanted), [&](ValueId guard) {
      return std::ranges::count(given, guard) > 0 || prover.shows(guard);
    });
  });
}

/// The load that gives the value, if it may be repeated later.
const Op* loadBehind(const Survey& survey, ValueId value) {
  const Op& op = survey.facts.definition(value);
  return op.code == Opcode::Load && !survey.written.contains(op.target) && !op.isVolatile ? &op : nullptr;
}

} // namespace

Outcome mergeHalos(Kernel& kernel) {
  if (findOp(kernel.region, [](const Op& op) { return op.code == Opcode::Select; }) == nullptr) return {};
  const Survey survey(kernel);
  const int merged = editOps(kernel, survey, [&](Builder& builder, const Op& op) -> Replacement {
    if (op.code != Opcode::Select) return std::nullopt;
    const Op* chosen = loadBehind(survey, op.operands[1]);
    const Op* otherwise = loadBehind(survey, op.operands[2]);
    if (chosen == nullptr || otherwise == nullptr || chosen->target != otherwise->target || chosen->index() != otherwise->index())
      return std::nullopt;
    const ValueId condition = op.operands[0];
    const bool agree = follows(survey, otherwise->predicate(), chosen->predicate(), condition, true) &&
                       follows(survey, chosen->predicate(), otherwise->predicate(), condition, false);
    const ValueId predicate = agree ? builder.apply(Opcode::And, {otherwise->predicate(), chosen->predicate()})
                                    : builder.apply(Opcode::Select, {condition, chosen->predicate(), otherwise->predicate()});
    mergeOrigins(builder.origins, survey.definitions[op.operands[2]]->origins);
    return std::vector{builder.load(chosen->target, builder.typeOf(op.result()), chosen->index(), predicate)};
  });
  return {merged > 0, merged > 0 ? counted(merged, "halo") + " joined the tile that it borders" : ""};
}

} // namespace tilescope::lift
