#include "core/tile/lower/positions.h"

#include "core/analysis/thread_values.h"

#include <bit>

namespace tilescope::tile {

void Positions::place(const Placement& placement, ValueId position) {
  Placed& placed = placed_[placement.axis];
  placed = {position, {position}, lanes_.always()};
  if (placement.tile == 0) return;
  const simt::AxisSet axis = simt::axisBit(placement.axis);
  ValueId index = builder_.append({.code = Opcode::Arange}, {int32Type, lanes_.shapeOf(axis)});
  index = builder_.apply(Opcode::Add, {firstIndexOf(placement.axis), index});
  placed.index = {index, axis};
  const simt::Axis& own = source_.kernel.axes[placement.axis];
  if (own.extent.isConstant() && own.extent.value > 0 && own.extent.value % placement.tile == 0 &&
      placement.fit == Placement::Fit::None)
    return;
  const std::string name = std::has_single_bit(source_.tiled) ? "inside" : own.name + "_inside";
  placed.inside = {builder_.suggestName(builder_.apply(Opcode::Lt, {index, extentOf(placement.axis)}), name), axis};
}

void Positions::inIteration(const Placement& placement, ValueId position, const std::function<void()>& lower) {
  // A reduction inside a loop may run through an axis that is open already.
  const auto outer = std::tuple(placed_, open_, met_);
  const simt::AxisSet axis = simt::axisBit(placement.axis);
  open_ |= axis;
  std::erase_if(met_, [&](simt::ValueId guard) { return (source_.axes[guard] & axis) != 0; });
  place(placement, position);
  lower();
  std::tie(placed_, open_, met_) = outer;
}

void Positions::meeting(const std::vector<simt::ValueId>& guards, const std::function<void()>& lower) {
  std::set<simt::ValueId> outer = met_;
  met_.insert(guards.begin(), guards.end());
  lower();
  met_ = std::move(outer);
}

ValueId Positions::firstIndexOf(int axis) {
  const Placement& placement = lanes_.placementOf(axis);
  if (placement.rest == Placement::Rest::None) return builder_.int32(0);
  return builder_.apply(Opcode::Mul, {positionOf(axis), tileOf(placement)});
}

Lanes Positions::thread() const { return indexOf(analysis::threadAxesInOrder(source_.kernel).front()); }

Lanes Positions::inside(simt::AxisSet axes) {
  Lanes mask = lanes_.always();
  for (const int axis : lanes_.inOrder(axes)) mask = lanes_.both(mask, placed_.at(axis).inside);
  return mask;
}

ValueId Positions::extentOf(int axis) {
  if (const auto extent = arrays_.extentFromView(axis)) return *extent;
  return arguments_.size(source_.kernel.axes[axis].extent, "extent_" + source_.kernel.axes[axis].name);
}

ValueId Positions::tileOf(const Placement& placement) {
  return arguments_.constant(tileExtent(source_.kernel, source_.schedule, placement), placement.constant);
}

} // namespace tilescope::tile
