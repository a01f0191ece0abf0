#include "core/lift/passes.h"

#include "core/analysis/axis_use.h"
#include "core/analysis/contraction.h"
#include "core/analysis/overlap.h"
#include "core/rewrite/axis_edits.h"
#include "core/rewrite/reindexer.h"
#include "core/simt/combiner.h"

#include <algorithm>
#include <bit>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;
using analysis::Polynomial;

constexpr int64_t maxExtent = 12;
constexpr int maxKernelOps = 1500;

/// A short run of consecutive elements loads best as one tile, if it fills the tile.
bool isWorthATile(const Survey& survey, int axis) {
  if (const auto product = analysis::productAxes(survey.kernel); product && (product->tiled & axisBit(axis)) != 0)
    return true;
  const auto runsAlong = [&](const Op& op) {
    if (!accessesMemory(op.code) || !std::has_single_bit(static_cast<uint64_t>(survey.kernel.axes[axis].extent.value)))
      return false;
    const auto steps = [&](int along) {
      return analysis::strideAlong(survey.facts, survey.axes, op.index(), along) == Polynomial(ScalarType::I32, 1);
    };
    const AxisSet others = survey.axes[op.index()] & ~survey.loopAxes;
    return steps(axis) && others != 0 && std::ranges::none_of(analysis::axesIn(others), steps);
  };
  return findOp(survey.kernel.region, runsAlong) != nullptr;
}

bool isWindow(const Survey& survey, int axis) {
  const auto writesAlong = [&](const Op& op) {
    return writesMemory(op.code) && (analysis::operandAxes(op, survey.axes) & axisBit(axis)) != 0;
  };
  return (analysis::surveyAxisUse(survey.kernel).windows & axisBit(axis)) != 0 &&
         findOp(survey.kernel.region, writesAlong) == nullptr;
}

/// Every reduction, write and trap along the axis once for each of its points; nothing if one cannot be.
std::optional<Kernel> expand(const Survey& survey, int axis) {
  Kernel kernel = survey.kernel;
  const auto extent = static_cast<int>(kernel.axes[axis].extent.value);
  std::vector<Reindexer> points;
  points.reserve(extent);
  for (int point = 0; point < extent; ++point)
    points.emplace_back(kernel, survey,
                        Reindexer::Options{axisBit(axis), movingTo(survey, axis, Polynomial(ScalarType::I32, point))});
  bool failed = false;
  editOps(kernel, survey, [&](Builder& builder, const Op& op) -> Replacement {
    const bool acts = (writesMemory(op.code) || op.code == Opcode::Trap) &&
                      (analysis::operandAxes(op, survey.axes) & axisBit(axis)) != 0;
    if (!acts && (op.axes & axisBit(axis)) == 0) return std::nullopt;
    std::optional<ValueId> total;
    for (Reindexer& point : points) {
      auto copy = acts || op.code == Opcode::Reduce ? point.withOperands(op) : std::nullopt;
      failed |= !copy;
      if (failed) return std::nullopt;
      if (acts) {
        for (ValueId& old : copy->results) old = kernel.addValue(kernel.values[old]);
        builder.append(std::move(*copy));
        continue;
      }
      const ScalarType type = builder.typeOf(op.result());
      copy->axes &= ~axisBit(axis);
      const ValueId identity = builder.constant(type, identityOf(op.combiner, type));
      const ValueId part = copy->axes != 0
                               ? builder.append(std::move(*copy), type)
                               : builder.apply(Opcode::Select, {copy->operands[1], copy->operands[0], identity});
      total = total ? builder.apply(op.combiner, {*total, part}) : part;
    }
    // The reduction's result keeps its name, which copies that are yet to be placed may use.
    if (!acts)
      builder.append(
          {.code = Opcode::Select, .operands = {builder.boolean(true), *total, *total}, .results = op.results});
    return op.results;
  });
  if (failed) return std::nullopt;
  for (Reindexer& point : points) point.placeCopies();
  simplify(kernel);
  retireUnusedAxes(kernel);
  const bool isGone = axis >= std::ssize(kernel.axes) || kernel.axes[axis].kind == Axis::Kind::Retired;
  return isGone && countOps(kernel.region) <= maxKernelOps ? std::optional(std::move(kernel)) : std::nullopt;
}

Outcome expandAxes(Kernel& kernel, bool keepsWindows) {
  int expanded = 0;
  for (const int axis : analysis::axesIn(kernel.axesOfKind(Axis::Kind::Loop))) {
    if ((kernel.axesOfKind(Axis::Kind::Loop) & axisBit(axis)) == 0) continue;
    const LaunchExpr& extent = kernel.axes[axis].extent;
    if (!extent.isConstant() || extent.value < 1 || extent.value > maxExtent) continue;
    const Survey survey(kernel);
    const bool stays = isWorthATile(survey, axis) || (keepsWindows && isWindow(survey, axis));
    auto unrolled = stays ? std::nullopt : expand(survey, axis);
    if (!unrolled) continue;
    kernel = std::move(*unrolled);
    ++expanded;
  }
  return {expanded > 0, expanded > 0 ? counted(expanded, "short loop") +
                                           " became straight-line code, since a tile dimension would be mostly padding"
                                     : ""};
}

} // namespace

Outcome expandSmallAxes(Kernel& kernel) { return expandAxes(kernel, true); }

Outcome expandSmallWindows(Kernel& kernel) { return expandAxes(kernel, false); }

} // namespace tilescope::lift
