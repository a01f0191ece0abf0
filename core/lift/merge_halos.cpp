#include "core/lift/passes.h"

#include "core/analysis/prover.h"
#include "core/rewrite/survey.h"

#include <algorithm>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

/// One side of a select between two loads.
class Side {
public:
  Side(const Survey& survey, ValueId condition, bool holds, ValueId predicate)
      : survey_(survey), condition_(condition), holds_(holds), guards_(survey.facts.conjuncts(predicate)) {
    std::erase_if(guards_, [&](ValueId guard) { return follows(guard, {}); });
  }

  /// Those of the load that the side does not settle.
  const std::vector<ValueId>& guards() const { return guards_; }

  bool agreesWith(const Side& other) const {
    return std::ranges::all_of(other.guards_, [&](ValueId guard) { return follows(guard, guards_); });
  }

private:
  bool follows(ValueId wanted, const std::vector<ValueId>& known) const {
    const Op& op = survey_.facts.definition(wanted);
    const bool isSide =
        holds_ ? survey_.facts.implies(condition_, wanted) : op.code == Opcode::Not && op.operands[0] == condition_;
    // Where a conjunction fails, any one of its parts may.
    const std::vector<ValueId> cases = holds_ ? std::vector{condition_} : survey_.facts.conjuncts(condition_);
    return isSide || std::ranges::count(known, wanted) > 0 || std::ranges::all_of(cases, [&](ValueId part) {
             analysis::Prover prover(survey_.kernel, survey_.facts);
             prover.assume(part, 0, holds_);
             for (const ValueId guard : known) prover.assume(guard);
             return prover.shows(wanted);
           });
  }

  const Survey& survey_;
  ValueId condition_;
  bool holds_;
  std::vector<ValueId> guards_;
};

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
    if (chosen == nullptr || otherwise == nullptr || chosen->target != otherwise->target ||
        chosen->index() != otherwise->index())
      return std::nullopt;
    const ValueId condition = op.operands[0];
    const Side inside(survey, condition, true, chosen->predicate());
    const Side outside(survey, condition, false, otherwise->predicate());
    const std::vector<ValueId> guards{allOf(builder, inside.guards()), allOf(builder, outside.guards())};
    const ValueId predicate = inside.agreesWith(outside) && outside.agreesWith(inside)
                                  ? builder.apply(Opcode::And, guards)
                                  : builder.apply(Opcode::Select, {condition, guards[0], guards[1]});
    mergeOrigins(builder.origins, survey.definitions[op.operands[2]]->origins);
    return std::vector{builder.load(chosen->target, builder.typeOf(op.result()), chosen->index(), predicate)};
  });
  return {merged > 0, merged > 0 ? counted(merged, "halo") + " joined the tile that it borders" : ""};
}

} // namespace tilescope::lift
