#include "core/lift/axis_bound.h"

namespace tilescope::lift {
namespace {

using namespace simt;

/// `step * index(axis) + offset`
struct Position {
  int axis;
  int64_t step;
  int64_t offset;
};

std::optional<Position> positionOf(const analysis::Facts& facts, ValueId value, bool isUnsigned) {
  if (facts.isDefinedBy(value, Opcode::SExt)) value = facts.definition(value).operands[0];
  const analysis::Polynomial polynomial = facts.polynomial(value);
  const std::vector<ValueId> atoms = polynomial.atoms();
  if (atoms.size() != 1 || !facts.isDefinedBy(atoms.front(), Opcode::Index) || !facts.isExact(value))
    return std::nullopt;
  const auto parts = polynomial.linearIn(atoms.front());
  const int64_t step = parts ? parts->first.constantTerm() : 0;
  if (step < 1 || (isUnsigned && polynomial.constantTerm() < 0)) return std::nullopt;
  return Position{facts.definition(atoms.front()).target, step, polynomial.constantTerm()};
}

} // namespace

std::optional<Bound> boundOf(const Kernel& kernel, const analysis::Facts& facts, const Op& op) {
  if (!ordersIntegers(op.code)) return std::nullopt;
  const bool isUnsigned = has(op.code, trait::Unsigned);
  for (const int side : {0, 1}) {
    const auto position = positionOf(facts, op.operands[side], isUnsigned);
    if (!position || kernel.axes[position->axis].kind == Axis::Kind::Thread) continue;
    auto limit = analysis::launchValueOf(kernel, facts, op.operands[1 - side], isUnsigned);
    if (!limit) continue;
    const bool holdsBelow = has(op.code, trait::Less) == (side == 0);
    const bool holdsAtLimit = has(op.code, trait::OrEqual);
    const LaunchExpr end = limit->expr + LaunchExpr::constant((holdsBelow == holdsAtLimit ? 1 : 0) - position->offset);
    limit->expr = LaunchExpr::binary(LaunchExpr::Kind::CeilDiv, end, LaunchExpr::constant(position->step));
    return Bound{position->axis, *limit, holdsBelow};
  }
  return std::nullopt;
}

} // namespace tilescope::lift
