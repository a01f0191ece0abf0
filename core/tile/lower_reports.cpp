// printf and traps, which only the faithful schedule meets.
#include "core/tile/lowering.h"

namespace tilescope::tile {

/// ct.printf would print a tile as one list, so the live lanes print in turn.
void Lowering::lowerPrint(const simt::Op& op) {
  const simt::AxisSet axes = lanes_.tiled();
  const Shape flat{{elementCount(lanes_.shapeOf(axes))}};
  const auto flatten = [&](Lanes value) {
    return value.axes == 0 ? value.id : builder_.reshape(lanes_.spread(value, axes).id, flat);
  };
  const ValueId live = flatten(lanes_.both(mask_, inside(axes)));
  std::vector<ValueId> values;
  for (const simt::ValueId operand : op.operands) values.push_back(flatten(get(operand)));

  const Builder::CountedLoop loop{.start = builder_.int32(0),
                                  .end = builder_.int32(elementCount(flat)),
                                  .step = builder_.int32(1),
                                  .counterName = "lane"};
  builder_.countedLoop(loop, [&](ValueId lane, const std::vector<ValueId>& none) {
    const auto ofLane = [&](ValueId value) {
      return builder_.typeOf(value).shape.empty() ? value : builder_.reshape(builder_.slice(value, 0, lane), {});
    };
    Op branch{.code = Opcode::If, .operands = {ofLane(live)}, .regions = {{}, {}}};
    builder_.within(branch.regions[0], [&] {
      Op print{.code = Opcode::Print, .text = op.text};
      for (const ValueId value : values) print.operands.push_back(ofLane(value));
      builder_.append(std::move(print));
      builder_.yield();
    });
    builder_.within(branch.regions[1], [&] { builder_.yield(); });
    builder_.append(std::move(branch));
    return none;
  });
}

void Lowering::lowerTrap(const simt::Op& op) {
  const Lanes isSpared = lanes_.apply(Opcode::Not, {lanes_.both(mask_, inside(mask_.axes))});
  builder_.append({.code = Opcode::Assert, .operands = {isSpared.id}, .text = op.text});
}

} // namespace tilescope::tile
