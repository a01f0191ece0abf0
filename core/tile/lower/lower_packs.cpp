#include "core/tile/lower/lowering.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

/// Adds a last dimension of extent 1.
ValueId asColumn(Builder& builder, ValueId value) {
  Shape shape = builder.typeOf(value).shape;
  shape.emplace_back();
  return builder.reshape(value, shape);
}

/// An access to whole runs, from the index of the pack's leader.
Op runAccess(Builder& builder, Opcode code, const Pack& pack, int array, ValueId leaderIndex) {
  const int64_t position = std::ranges::find(pack.members, pack.leader) - pack.members.begin();
  ValueId offsets = builder.append({.code = Opcode::Arange}, {int32Type, {{std::ssize(pack.members)}}});
  if (position != 0) offsets = builder.apply(Opcode::Sub, {offsets, builder.int32(position)});
  offsets = builder.convert(offsets, builder.dtypeOf(leaderIndex));
  return {.code = code,
          .operands = {builder.apply(Opcode::Add, {asColumn(builder, leaderIndex), offsets})},
          .target = array};
}

} // namespace

void Lowering::loadPack(const Pack& pack, const Address& address) {
  Op gather = runAccess(builder_, Opcode::Gather, pack, address.array, address.index.id);
  if (!lanes_.isAlways(address.mask))
    gather.operands.push_back(asColumn(builder_, accessOperand(address, address.mask)));
  const Type type{program_.arguments[address.array].dtype, builder_.typeOf(gather.operands.front()).shape};
  const ValueId runs = builder_.append(std::move(gather), type);
  for (int64_t at = 0; at < std::ssize(pack.members); ++at) {
    if (pack.members[at] == nullptr) continue;
    const ValueId column = builder_.slice(runs, static_cast<int>(type.shape.size()) - 1, builder_.int32(at));
    set(pack.members[at]->result(), {builder_.reshape(column, lanes_.shapeOf(address.index.axes)), address.index.axes});
  }
}

void Lowering::storePack(const Pack& pack, Lanes mask) {
  simt::AxisSet axes = 0;
  for (const simt::Op* store : pack.members) axes |= get(store->operands[2]).axes;
  const Address address = addressOf(*pack.leader, mask, axes);
  std::vector<ValueId> parts;
  parts.reserve(pack.members.size());
  for (const simt::Op* store : pack.members)
    parts.push_back(asColumn(builder_, lanes_.spread(storedValue(*store, 2), address.index.axes).id));
  const ValueId runs = builder_.join(std::move(parts));
  Op scatter = runAccess(builder_, Opcode::Scatter, pack, address.array, address.index.id);
  scatter.operands.push_back(runs);
  if (!lanes_.isAlways(address.mask))
    scatter.operands.push_back(asColumn(builder_, accessOperand(address, address.mask)));
  builder_.append(std::move(scatter));
}

} // namespace tilescope::tile
