#include "core/tile/lower/tile_accesses.h"

#include "core/tile/lower/elements.h"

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

Op viewAccess(Context& context, Opcode code, int buffer) {
  const int array = context.arrays.arrayOf(buffer);
  const std::vector<int>& axes = context.arrays.viewOf(buffer)->axes;
  Op op{.code = code,
        .target = array,
        .allowTma = context.source.schedule.hints.allowTma.value_or(false) && axes.size() > 1};
  if (code == Opcode::Load) op.latency = context.source.schedule.hints.latency;
  for (const int axis : axes) op.operands.push_back(context.positions.positionOf(axis));
  return op;
}

} // namespace

Lanes loadView(Context& context, const simt::Op& op) {
  const Source& source = context.source;
  Builder& builder = context.builder;
  LaneBuilder& lanes = context.lanes;
  const std::vector<int>& axes = context.arrays.viewOf(op.target)->axes;
  Op load = viewAccess(context, Opcode::Load, op.target);
  load.padding = source.combinesLanes ? Padding::Zero : Padding::Undetermined;
  const Type type{context.program.arguments[load.target].dtype, shapeAlong(lanes, axes)};
  const std::vector<int> tiled = tiledAmong(axes, source.tiled);
  const ValueId tile = builder.reshape(builder.append(std::move(load), type), shapeAlong(lanes, tiled));
  const ValueId loaded = builder.permute(tile, tiled, lanes.inOrder(setOf(tiled)));
  const std::string& name = source.nameOf(op.result());
  return {builder.suggestName(loaded, name.empty() ? source.kernel.buffers[op.target].name + "_tile" : name),
          setOf(tiled)};
}

void storeView(Context& context, const simt::Op& op) {
  Builder& builder = context.builder;
  LaneBuilder& lanes = context.lanes;
  const std::vector<int>& axes = context.arrays.viewOf(op.target)->axes;
  const std::vector<int> tiled = tiledAmong(axes, context.source.tiled);
  const Lanes value = lanes.spread(storedValue(context, op), setOf(tiled));
  Op store = viewAccess(context, Opcode::Store, op.target);
  const ValueId tile = builder.permute(value.id, lanes.inOrder(value.axes), tiled);
  store.operands.insert(store.operands.begin(), builder.reshape(tile, shapeAlong(lanes, axes)));
  builder.append(std::move(store));
}

bool isZeroPadded(const Context& context, simt::ValueId value, simt::AxisSet along) {
  const Source& source = context.source;
  const simt::Op& op = source.facts.definition(value);
  if (info(op.code).signature == simt::Signature::Cast) return isZeroPadded(context, op.operands[0], along);
  if (op.code == simt::Opcode::FMul)
    return isZeroPadded(context, op.operands[0], along) && isZeroPadded(context, op.operands[1], along);
  return op.code == simt::Opcode::Load && (along & ~source.axes[op.index()]) == 0 &&
         (context.arrays.viewOf(op.target) != nullptr || (along & ~source.loopAxes) == 0);
}

} // namespace tilescope::tile
