#include "core/tile/lower/reports.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

/// The one element of a flat tile where `isLane` holds. It is a sum of bits, because tileiras takes minutes to compile
/// ct.extract at a run-time position in a long tile.
ValueId pick(Builder& builder, ValueId isLane, ValueId tile) {
  const DType dtype = builder.dtypeOf(tile);
  if (builder.typeOf(tile).shape.empty()) return tile;
  if (dtype == boolType) return builder.reduce(builder.apply(Opcode::And, {isLane, tile}), Opcode::Or, 0);
  const DType bits = isFloat(dtype.scalar) ? DType{integerOfBytes(byteSize(dtype.scalar))} : dtype;
  const ValueId alone = builder.apply(Opcode::Where, {isLane, builder.bitcast(tile, bits), builder.constant(bits, 0)});
  return builder.bitcast(builder.reduce(alone, Opcode::Add, 0), dtype);
}

} // namespace

/// ct.printf would print a tile as one list, so the live lanes print in turn.
void lowerPrint(Context& context, const simt::Op& op) {
  Builder& builder = context.builder;
  LaneBuilder& lanes = context.lanes;
  const simt::AxisSet axes = context.source.tiled;
  const Shape flat{{elementCount(lanes.shapeOf(axes))}};
  const auto flatten = [&](Lanes value) {
    return value.axes == 0 ? value.id : builder.reshape(lanes.spread(value, axes).id, flat);
  };
  const Lanes mask = lanes.both(context.mask(), context.positions.inside(axes));
  const ValueId live = flatten(mask);
  std::vector<ValueId> values(op.operands.size());
  std::ranges::transform(op.operands, values.begin(),
                         [&](simt::ValueId operand) { return flatten(context.values.get(operand)); });

  const auto printLane = [&](ValueId lane, const std::vector<ValueId>& none) {
    const ValueId isLane =
        builder.apply(Opcode::Eq, {builder.append({.code = Opcode::Arange}, {int32Type, flat}), lane});
    builder.onlyIf(pick(builder, isLane, live), [&] {
      Op print{.code = Opcode::Print, .text = op.text};
      for (const ValueId value : values) print.operands.push_back(pick(builder, isLane, value));
      builder.append(std::move(print));
    });
    return none;
  };
  builder.onlyIf(lanes.any(mask).id, [&] {
    builder.countedLoop({builder.int32(0), builder.int32(elementCount(flat)), builder.int32(1), "lane"}, printLane);
  });
}

void lowerTrap(Context& context, const simt::Op& op) {
  LaneBuilder& lanes = context.lanes;
  const Lanes fails =
      op.operands.empty() ? context.mask() : lanes.both(context.mask(), context.values.get(op.operands[0]));
  const Lanes isSpared = lanes.apply(Opcode::Not, {lanes.both(fails, context.positions.inside(fails.axes))});
  context.builder.append({.code = Opcode::Assert, .operands = {isSpared.id}, .text = op.text});
}

} // namespace tilescope::tile
