#include "core/analysis/valid_launches.h"

#include "core/analysis/axes.h"
#include "core/analysis/launch_values.h"
#include "core/base/walk.h"

#include <algorithm>

namespace tilescope::analysis {
namespace {

using namespace simt;
using Kind = LaunchExpr::Kind;

void addParameters(const LaunchExpr& expr, std::set<int64_t>& into) {
  if (expr.kind == Kind::Parameter) into.insert(expr.value);
  for (const LaunchExpr& operand : expr.operands) addParameters(operand, into);
}

std::set<int64_t> parametersOf(const LaunchExpr& expr) {
  std::set<int64_t> found;
  addParameters(expr, found);
  return found;
}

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

class Divisions {
public:
  explicit Divisions(const Kernel& kernel) : kernel_(kernel), facts_(Facts::of(kernel)), axes_(inferAxes(kernel)) {}

  bool dividesBy(const LaunchExpr& size) const { return count(kernel_.region, size, ~AxisSet{0}, true) > 0; }

  /// Whether a loop with no iterations could keep the kernel from dividing by the size.
  bool maySkip(const LaunchExpr& size) const {
    return dividesBy(size) && count(kernel_.region, size, kernel_.executionAxes(), false) == 0;
  }

private:
  int count(const Region& region, const LaunchExpr& size, AxisSet within, bool entersLoops) const {
    int found = 0;
    for (const Op& op : region.ops) {
      if (entersLoops || !isLoop(op.code))
        for (const Region& nested : op.regions) found += count(nested, size, within, entersLoops);
      if (op.code < Opcode::SDiv || op.code > Opcode::URem || (axes_[op.result()] & ~within) != 0) continue;
      const auto divisor = launchValueOf(kernel_, facts_, op.operands[1]);
      found += divisor && divisor->expr == size ? 1 : 0;
    }
    return found;
  }

  const Kernel& kernel_;
  Facts facts_;
  std::vector<AxisSet> axes_;
};

} // namespace

bool mayBreakAssumptions(const Kernel& source, const Kernel& lifted) {
  const auto mayPassInt = [&](int64_t parameter) {
    return byteSize(source.parameters[parameter].type) + (source.parameters[parameter].isUnsigned ? 1 : 0) > 4;
  };
  bool hasFragments = false;
  walk(source.region, [&](const Op& op) { hasFragments |= op.code == Opcode::WarpMma; });
  return std::ranges::any_of(lifted.assumptions, [&](const LaunchCondition& condition) {
    const auto& [low, high, message] = condition;
    if ((low.isConstant() && low.value <= INT32_MIN) || (high.isConstant() && high.value >= INT32_MAX))
      return !high.is(INT64_MAX) && std::ranges::any_of(parametersOf(low + high), mayPassInt);
    if (low.is(0)) return !isSumOfSizes(high);
    if (!condition.asksForPositiveSize()) return true;
    // The rows of a fragment are written by different lanes, which would race if the rows overlapped.
    if (!low.is(1)) return !hasFragments || !emptiesGrid(lifted, high);
    // Otherwise a size of zero leaves nothing to do, or has the source divide by zero.
    return !emptiesGrid(lifted, high) && (!Divisions(source).dividesBy(high) || Divisions(lifted).maySkip(high));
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
