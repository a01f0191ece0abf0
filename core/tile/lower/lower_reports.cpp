// Traps, and printf, which only the faithful schedule meets.
#include "core/tile/lower/lowering.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

void appendIf(Builder& builder, ValueId condition, const std::function<void()>& build) {
  Op branch{.code = Opcode::If, .operands = {condition}, .regions = {{}, {}}};
  for (Region& arm : branch.regions)
    builder.within(arm, [&] {
      if (&arm == branch.regions.data()) build();
      builder.yield();
    });
  builder.append(std::move(branch));
}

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
void Lowering::lowerPrint(const simt::Op& op) {
  const simt::AxisSet axes = lanes_.tiled();
  const Shape flat{{elementCount(lanes_.shapeOf(axes))}};
  const auto flatten = [&](Lanes value) {
    return value.axes == 0 ? value.id : builder_.reshape(lanes_.spread(value, axes).id, flat);
  };
  const Lanes mask = lanes_.both(mask_, inside(axes));
  const ValueId live = flatten(mask);
  std::vector<ValueId> values(op.operands.size());
  std::ranges::transform(op.operands, values.begin(), [&](simt::ValueId operand) { return flatten(get(operand)); });

  const auto printLane = [&](ValueId lane, const std::vector<ValueId>& none) {
    const ValueId isLane =
        builder_.apply(Opcode::Eq, {builder_.append({.code = Opcode::Arange}, {int32Type, flat}), lane});
    appendIf(builder_, pick(builder_, isLane, live), [&] {
      Op print{.code = Opcode::Print, .text = op.text};
      for (const ValueId value : values) print.operands.push_back(pick(builder_, isLane, value));
      builder_.append(std::move(print));
    });
    return none;
  };
  appendIf(builder_, lanes_.any(mask).id, [&] {
    builder_.countedLoop({builder_.int32(0), builder_.int32(elementCount(flat)), builder_.int32(1), "lane"}, printLane);
  });
}

void Lowering::lowerTrap(const simt::Op& op) {
  const Lanes fails = op.operands.empty() ? mask_ : lanes_.both(mask_, get(op.operands[0]));
  const Lanes isSpared = lanes_.apply(Opcode::Not, {lanes_.both(fails, inside(fails.axes))});
  builder_.append({.code = Opcode::Assert, .operands = {isSpared.id}, .text = op.text});
}

} // namespace tilescope::tile
