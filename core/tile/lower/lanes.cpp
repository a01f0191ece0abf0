#include "core/tile/lower/lanes.h"

#include "core/base/diagnostic.h"

#include <algorithm>

namespace tilescope::tile {

using simt::axisBit;
using simt::AxisSet;

LaneBuilder::LaneBuilder(Builder& builder, const Schedule& schedule) : builder_(builder), schedule_(schedule) {
  for (const Placement& placement : schedule.placements)
    if (placement.tile > 0) tiled_ |= axisBit(placement.axis);
}

const Placement& LaneBuilder::placementOf(int axis) const {
  const auto found = std::ranges::find(schedule_.placements, axis, &Placement::axis);
  if (found == schedule_.placements.end()) throw InternalError("the schedule leaves out an axis that is used");
  return *found;
}

std::vector<int> LaneBuilder::inOrder(AxisSet axes) const {
  std::vector<int> ordered;
  for (const Placement& placement : schedule_.placements)
    if ((axes & tiled_ & axisBit(placement.axis)) != 0) ordered.push_back(placement.axis);
  return ordered;
}

Dim LaneBuilder::dimOf(int axis) const {
  const Placement& placement = placementOf(axis);
  const bool isFitted = placement.fit != Placement::Fit::None;
  return {std::max<int64_t>(placement.tile, isFitted ? 2 : 1), placement.constant, isFitted};
}

Shape LaneBuilder::shapeOf(AxisSet axes) const {
  Shape shape;
  for (const int axis : inOrder(axes)) shape.push_back(dimOf(axis));
  return shape;
}

int LaneBuilder::dimensionOf(int axis, AxisSet among) const {
  const std::vector<int> ordered = inOrder(among);
  return static_cast<int>(std::ranges::find(ordered, axis) - ordered.begin());
}

ValueId LaneBuilder::align(Lanes value, AxisSet axes) {
  if (value.axes == 0) return value.id;
  Shape shape = shapeOf(axes | value.axes);
  for (const int axis : inOrder(axes & ~value.axes)) shape[dimensionOf(axis, axes | value.axes)] = {};
  return builder_.reshape(value.id, shape);
}

Lanes LaneBuilder::spread(Lanes value, AxisSet axes) {
  axes = (axes & tiled_) | value.axes;
  return {builder_.broadcast(align(value, axes), shapeOf(axes)), axes};
}

Lanes LaneBuilder::apply(Opcode code, const std::vector<Lanes>& operands) {
  AxisSet axes = 0;
  for (const Lanes& operand : operands) axes |= operand.axes;
  std::vector<ValueId> aligned(operands.size());
  std::ranges::transform(operands, aligned.begin(), [&](Lanes operand) { return align(operand, axes); });
  return {builder_.apply(code, std::move(aligned)), axes};
}

Lanes LaneBuilder::reduce(Lanes value, Opcode combiner, AxisSet axes, bool keepsNan) {
  value = spread(value, axes);
  const std::vector<int> ordered = inOrder(axes);
  for (auto axis = ordered.rbegin(); axis != ordered.rend(); ++axis)
    value = {builder_.reduce(value.id, combiner, dimensionOf(*axis, value.axes), keepsNan),
             value.axes & ~axisBit(*axis)};
  return value;
}

Lanes LaneBuilder::masked(Lanes mask, Lanes value, uint64_t otherwise) {
  return apply(Opcode::Where, {mask, value, {builder_.constant(builder_.dtypeOf(value.id), otherwise)}});
}

} // namespace tilescope::tile
