#include "core/tile/lower/lowering.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

simt::AxisSet setOf(const std::vector<int>& axes) {
  simt::AxisSet set = 0;
  for (const int axis : axes) set |= simt::axisBit(axis);
  return set;
}

std::vector<int> tiledAmong(std::vector<int> axes, simt::AxisSet tiled) {
  std::erase_if(axes, [&](int axis) { return (tiled & simt::axisBit(axis)) == 0; });
  return axes;
}

Shape shapeAlong(const LaneBuilder& lanes, const std::vector<int>& axes) {
  Shape shape;
  for (const int axis : axes) shape.push_back(lanes.dimOf(axis));
  return shape;
}

} // namespace

bool Lowering::isWideView(int buffer) const {
  return schedule_.wideBuffers.contains(buffer) && views_.at(buffer).axes.size() > 1;
}

Op Lowering::viewAccess(Opcode code, int buffer) {
  const int array = arrayOf(buffer);
  program_.arguments[array].isWide = isWideView(buffer);
  Op op{.code = code,
        .target = array,
        .allowTma = schedule_.hints.allowTma.value_or(false) && views_[buffer].axes.size() > 1};
  if (code == Opcode::Load) op.latency = schedule_.hints.latency;
  for (const int axis : views_[buffer].axes) op.operands.push_back(axisStates_.at(axis).position);
  return op;
}

bool Lowering::isZeroPadded(simt::ValueId value, simt::AxisSet along) const {
  const simt::Op& op = facts_.definition(value);
  if (info(op.code).signature == simt::Signature::Cast) return isZeroPadded(op.operands[0], along);
  if (op.code == simt::Opcode::FMul) return isZeroPadded(op.operands[0], along) && isZeroPadded(op.operands[1], along);
  return op.code == simt::Opcode::Load && (along & ~axes_[op.index()]) == 0 &&
         (views_.contains(op.target) || (along & ~loopAxes_) == 0);
}

Lanes Lowering::loadView(const simt::Op& op) {
  const std::vector<int>& axes = views_[op.target].axes;
  Op load = viewAccess(Opcode::Load, op.target);
  load.padding = combinesLanes_ ? Padding::Zero : Padding::Undetermined;
  const Type type{program_.arguments[load.target].dtype, shapeAlong(lanes_, axes)};
  const std::vector<int> tiled = tiledAmong(axes, lanes_.tiled());
  const ValueId tile = builder_.reshape(builder_.append(std::move(load), type), shapeAlong(lanes_, tiled));
  const ValueId loaded = builder_.permute(tile, tiled, lanes_.inOrder(setOf(tiled)));
  const std::string& name = nameOf(op.result());
  return {builder_.suggestName(loaded, name.empty() ? kernel_.buffers[op.target].name + "_tile" : name), setOf(tiled)};
}

void Lowering::storeView(const simt::Op& op) {
  const std::vector<int>& axes = views_[op.target].axes;
  const std::vector<int> tiled = tiledAmong(axes, lanes_.tiled());
  const Lanes value = lanes_.spread(storedValue(op, 2), setOf(tiled));
  Op store = viewAccess(Opcode::Store, op.target);
  const ValueId tile = builder_.permute(value.id, lanes_.inOrder(value.axes), tiled);
  store.operands.insert(store.operands.begin(), builder_.reshape(tile, shapeAlong(lanes_, axes)));
  builder_.append(std::move(store));
}

} // namespace tilescope::tile
