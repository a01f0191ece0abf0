#include "core/tile/lower/windows.h"

#include "core/analysis/launch_values.h"
#include "core/base/control_views.h"
#include "core/tile/lower/guards.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tilescope::tile {
namespace {

using Kind = LaunchExpr::Kind;

std::vector<Bound> boundsOf(const Source& source, const WindowAccess& access) {
  std::vector<Bound> bounds;
  for (const simt::ValueId guard : access.guards)
    if (source.tiledAxesOf(guard) != 0) bounds.push_back(*boundOf(source, guard));
  return bounds;
}

bool isAtMost(const LaunchExpr& extent, const LaunchExpr& size) {
  const auto holds = [&](const LaunchExpr& operand) { return isAtMost(operand, size); };
  return extent == size || (extent.kind == Kind::Min && std::ranges::any_of(extent.operands, holds));
}

/// Whether the window is empty wherever `size` is negative, as it is for a row's length that is also its stride.
bool isEmptyIfNegative(const Source& source, const WindowAccess& access, const LaunchExpr& size) {
  if (size.isPositive()) return true;
  const auto isEmptied = [&](const LaunchExpr& factor) { return isEmptyIfNegative(source, access, factor); };
  const auto cutsAxis = [&](int axis) { return isAtMost(source.kernel.axes[axis].extent, size); };
  const auto limits = [&](const Bound& bound) {
    const auto limit = analysis::launchValueOf(source.kernel, source.facts, bound.limit);
    return !bound.isUnsigned && source.facts.range(bound.position).isNonNegative() && limit &&
           limit->conditions.empty() && isAtMost(limit->expr, size);
  };
  return std::ranges::any_of(access.layout.axes, cutsAxis) || std::ranges::any_of(boundsOf(source, access), limits) ||
         (size.kind == Kind::Multiply && std::ranges::all_of(size.operands, isEmptied));
}

} // namespace

ValueId makeWindow(Context& context, const simt::Op& op, const WindowAccess& access) {
  const Source& source = context.source;
  Builder& builder = context.builder;
  const std::string& name = source.kernel.buffers[op.target].name;
  const Origins outer = std::exchange(builder.origins, op.origins);
  const std::optional<Advance>& advance = access.advance;
  const auto counter = advance ? std::optional(LoopView(*advance->loop).counter()) : std::nullopt;
  Op window{.code = Opcode::Window,
            .operands = {atOrigin(context, op.index(), source.tiled, counter)},
            .target = context.arrays.arrayOf(op.target)};
  const std::vector<Bound> bounds = boundsOf(source, access);
  for (const int axis : access.layout.axes) {
    ValueId extent = pointsOf(context, axis);
    for (const Bound& bound : bounds)
      if (bound.axis == axis) extent = pointsWithin(context, bound, extent);
    if (advance && axis == access.layout.axes[advance->dimension]) {
      const ValueId end = builder.convert(context.values.get(LoopView(*advance->loop).end()).id, int32Type);
      const ValueId passed = builder.apply(
          Opcode::Mul, {builder.apply(Opcode::Max, {end, builder.int32(0)}), builder.int32(advance->points)});
      const bool endsInTime = advance->points >= source.kernel.axes[axis].extent.value;
      extent = endsInTime ? passed : builder.apply(Opcode::Add, {passed, extent});
    }
    window.operands.push_back(extent);
  }
  for (const LaunchExpr& stride : access.layout.strides)
    window.operands.push_back(context.arguments.size(stride, name + "_stride"));
  const Type type{context.program.arguments[window.target].dtype, {}, static_cast<int>(access.layout.axes.size())};
  const ValueId made = builder.suggestName(builder.append(std::move(window), type), name + "_view");
  builder.origins = outer;
  return made;
}

ValueId tilesAdvanced(Context& context, const WindowAccess& access) {
  Builder& builder = context.builder;
  const LoopView loop(*access.advance->loop);
  const int64_t tile = context.lanes.placementOf(access.layout.axes[access.advance->dimension]).tile;
  const int64_t common = std::gcd(tile, access.advance->points);
  ValueId counter = builder.convert(context.values.get(loop.counter()).id, int32Type);
  if (tile != common) counter = builder.apply(Opcode::FloorDiv, {counter, builder.int32(tile / common)});
  return builder.apply(Opcode::Mul, {counter, builder.int32(access.advance->points / common)});
}

simt::AxisSet axesMovingWindow(const Source& source, const simt::Op& op, const WindowAccess& access) {
  simt::AxisSet axes = source.axes[op.index()];
  for (const Bound& bound : boundsOf(source, access)) axes |= source.axes[bound.position] | source.axes[bound.limit];
  return axes & ~source.tiled;
}

std::vector<LaunchCondition> strideConditions(const Source& source, const WindowAccess& access) {
  std::vector<LaunchCondition> conditions = access.layout.conditions;
  for (const LaunchExpr& stride : access.layout.strides)
    if (!isEmptyIfNegative(source, access, stride))
      conditions.push_back({LaunchExpr::constant(0), stride, "the stride of an array must not be negative"});
  return conditions;
}

} // namespace tilescope::tile
