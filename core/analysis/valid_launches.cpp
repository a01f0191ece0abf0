#include "core/analysis/valid_launches.h"

#include "core/analysis/axes.h"
#include "core/analysis/launch_values.h"
#include "core/base/walk.h"

#include <algorithm>

namespace tilescope::analysis {
namespace {

using namespace simt;
using Kind = LaunchExpr::Kind;

/// Whether `extent` is zero or less wherever `size` is zero.
bool vanishesWith(const LaunchExpr& extent, const LaunchExpr& size) {
  const auto vanishes = [&](const LaunchExpr& operand) { return operand.is(0) || vanishesWith(operand, size); };
  switch (extent.kind) {
  case Kind::Multiply:
  case Kind::Min: return extent == size || std::ranges::any_of(extent.operands, vanishes);
  case Kind::Max: return extent == size || std::ranges::all_of(extent.operands, vanishes);
  case Kind::FloorDiv:
  case Kind::CeilDiv: return extent == size || vanishes(extent.operands[0]);
  default: return extent == size;
  }
}

/// Whether nothing is launched wherever `size` is zero.
bool emptiesGrid(const Kernel& kernel, const LaunchExpr& size) {
  const auto isEmptied = [&](int axis) { return vanishesWith(kernel.axes[axis].extent, size); };
  const auto empties = [&](const LaunchExpr& factor) { return emptiesGrid(kernel, factor); };
  return size.isPositive() || std::ranges::any_of(axesIn(kernel.executionAxes()), isEmptied) ||
         (size.kind == Kind::Multiply && std::ranges::all_of(size.operands, empties));
}

/// Whether the condition only compares positions with sizes.
bool isBound(const Kernel& kernel, const Facts& facts, ValueId condition) {
  const Op& op = facts.definition(condition);
  const auto isSize = [&](ValueId value) { return !facts.constant(value) && launchValueOf(kernel, facts, value); };
  if (op.code == Opcode::And || op.code == Opcode::Or || op.code == Opcode::Not)
    return std::ranges::all_of(op.operands, [&](ValueId part) { return isBound(kernel, facts, part); });
  return info(op.code).signature == Signature::IntCompare && std::ranges::any_of(op.operands, isSize);
}

/// Whether every write stands under a bound that has not become the extent of an axis.
bool mayBeIdle(const Kernel& kernel) {
  const Facts facts = Facts::of(kernel);
  const auto isFree = [&](ValueId condition) {
    return std::ranges::none_of(facts.conjuncts(condition),
                                [&](ValueId guard) { return isBound(kernel, facts, guard); });
  };
  const auto writes = [&](const Op& op) { return writesMemory(op.code) && isFree(op.predicate()); };
  return std::ranges::none_of(kernel.region.ops, [&](const Op& op) {
    return (op.code != Opcode::If || isFree(op.operands[0])) && anyWithin(op, writes);
  });
}

/// The divisions of a kernel by one size. Those under any branch but a bound are left out.
class Divisions {
public:
  Divisions(const Kernel& kernel, const LaunchExpr& size)
      : kernel_(kernel), size_(size), facts_(Facts::of(kernel)), axes_(inferAxes(kernel)) {
    visit(kernel.region, {}, false);
  }

  bool exist = false;
  bool someIsUnbounded = false;       ///< It stands under no bound.
  bool someIsOutsideLoops = false;    ///< It stands in no loop, and along no former loop.
  bool someTakesCounterApart = false; ///< It divides the counter of the one loop round it, which may become the grid.

private:
  void visit(const Region& region, const std::vector<const Op*>& loops, bool isBounded) {
    for (const Op& op : region.ops) {
      if (op.code == Opcode::If && !isBound(kernel_, facts_, op.operands[0])) continue;
      std::vector<const Op*> inner = loops;
      if (isLoop(op.code)) inner.push_back(&op);
      for (const Region& nested : op.regions) visit(nested, inner, isBounded || op.code == Opcode::If);
      if (!simt::divides(op.code)) continue;
      if (const auto divisor = launchValueOf(kernel_, facts_, op.operands[1]); !divisor || divisor->expr != size_)
        continue;
      exist = true;
      someIsUnbounded |= !isBounded;
      someIsOutsideLoops |= loops.empty() && (axes_[op.result()] & ~kernel_.executionAxes()) == 0;
      someTakesCounterApart |= loops.size() == 1 && loops.front()->code == Opcode::For &&
                               facts_.isComputedFrom(op.operands[0], loops.front()->regions.front().arguments.front());
    }
  }

  const Kernel& kernel_;
  const LaunchExpr& size_;
  Facts facts_;
  std::vector<AxisSet> axes_;
};

/// Whether the source divides by the size whenever the lifted kernel's grid has a point, so that it cannot be zero.
bool alwaysDividesBy(const Kernel& source, const Kernel& lifted, const LaunchExpr& size) {
  const Divisions before(source, size);
  if (!before.someIsUnbounded && mayBeIdle(lifted)) return false;
  if (before.someIsOutsideLoops || !before.someTakesCounterApart) return before.someIsOutsideLoops;
  const Divisions after(lifted, size);
  return after.someIsOutsideLoops || (!after.exist && lifted.axesOfKind(Axis::Kind::Loop) == 0);
}

} // namespace

bool mayBreakAssumptions(const Kernel& source, const Kernel& lifted) {
  const auto mayPassInt = [&](int64_t parameter) {
    return byteSize(source.parameters[parameter].type) + (source.parameters[parameter].isUnsigned ? 1 : 0) > 4;
  };
  return std::ranges::any_of(lifted.assumptions, [&](const LaunchCondition& condition) {
    const auto& [low, high, message] = condition;
    if ((low.isConstant() && low.value <= INT32_MIN) || (high.isConstant() && high.value >= INT32_MAX))
      return !high.is(INT64_MAX) && std::ranges::any_of(parametersOf(low + high), mayPassInt);
    if (low.is(0)) return !isSumOfSizes(high);
    if (!low.is(1)) return true;
    // A size of zero may leave nothing to do, or have the source divide by zero.
    return !emptiesGrid(lifted, high) && !alwaysDividesBy(source, lifted, high);
  });
}

bool isFreeStride(const Kernel& kernel, const LaunchExpr& stride) {
  const std::set<int64_t> parameters = parametersOf(stride);
  if (parameters.size() != 1 || kernel.parameters[*parameters.begin()].isUnsigned) return false;
  return std::ranges::none_of(kernel.axes, [&](const Axis& axis) {
    return axis.kind != Axis::Kind::Retired && parametersOf(axis.extent).contains(*parameters.begin());
  });
}

} // namespace tilescope::analysis
