#include "core/tile/lowering.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

simt::AxisSet setOf(const std::vector<int>& axes) {
  simt::AxisSet set = 0;
  for (const int axis : axes) set |= simt::axisBit(axis);
  return set;
}

/// Reorders dimensions that run along `from` to run along `to`.
ValueId permute(Builder& builder, ValueId value, const std::vector<int>& from, const std::vector<int>& to) {
  if (from == to) return value;
  const Type type = builder.typeOf(value);
  Op op{.code = Opcode::Permute, .operands = {value}};
  Shape shape;
  for (const int axis : to) {
    op.order.push_back(static_cast<int>(std::ranges::find(from, axis) - from.begin()));
    shape.push_back(type.shape[op.order.back()]);
  }
  return builder.append(std::move(op), {type.dtype, shape});
}

std::vector<int> tiledAmong(std::vector<int> axes, simt::AxisSet tiled) {
  std::erase_if(axes, [&](int axis) { return (tiled & simt::axisBit(axis)) == 0; });
  return axes;
}

Shape shapeAlong(const LaneBuilder& lanes, const std::vector<int>& axes) {
  Shape shape;
  for (const int axis : axes) {
    const Placement& placement = lanes.placementOf(axis);
    shape.push_back({std::max<int64_t>(placement.tile, 1), placement.constant});
  }
  return shape;
}

} // namespace

Op Lowering::viewAccess(Opcode code, int buffer) {
  Op op{.code = code, .target = arrayOf(buffer), .allowTma = schedule_.allowsTma && views_[buffer].axes.size() > 1};
  for (const int axis : views_[buffer].axes) op.operands.push_back(axisStates_.at(axis).position);
  return op;
}

bool Lowering::isZeroPadded(simt::ValueId value, simt::AxisSet along) const {
  const simt::Op& op = facts_.definition(value);
  if (info(op.code).signature == simt::Signature::Cast) return isZeroPadded(op.operands[0], along);
  return op.code == simt::Opcode::Load && views_.contains(op.target) && (along & ~axes_[value]) == 0;
}

Lanes Lowering::loadView(const simt::Op& op) {
  const std::vector<int>& axes = views_[op.target].axes;
  Op load = viewAccess(Opcode::Load, op.target);
  load.padding = combinesLanes_ ? Padding::Zero : Padding::Undetermined;
  const Type type{program_.arguments[load.target].dtype, shapeAlong(lanes_, axes)};
  const std::vector<int> tiled = tiledAmong(axes, lanes_.tiled());
  const ValueId tile = builder_.reshape(builder_.append(std::move(load), type), shapeAlong(lanes_, tiled));
  const ValueId loaded = permute(builder_, tile, tiled, lanes_.inOrder(setOf(tiled)));
  const std::string& name = nameOf(op.result());
  return {builder_.suggestName(loaded, name.empty() ? kernel_.buffers[op.target].name + "_tile" : name), setOf(tiled)};
}

void Lowering::storeView(const simt::Op& op) {
  const std::vector<int>& axes = views_[op.target].axes;
  const std::vector<int> tiled = tiledAmong(axes, lanes_.tiled());
  const Lanes value = lanes_.spread(storedValue(op, 2), setOf(tiled));
  Op store = viewAccess(Opcode::Store, op.target);
  const ValueId tile = permute(builder_, value.id, lanes_.inOrder(value.axes), tiled);
  store.operands.insert(store.operands.begin(), builder_.reshape(tile, shapeAlong(lanes_, axes)));
  builder_.append(std::move(store));
}

} // namespace tilescope::tile
