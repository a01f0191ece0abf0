#include "core/tile/lower/packed_accesses.h"

#include "core/simt/views.h"

namespace tilescope::tile {
namespace {

/// Adds a last dimension of extent 1.
ValueId asColumn(Builder& builder, ValueId value) {
  Shape shape = builder.typeOf(value).shape;
  shape.emplace_back();
  return builder.reshape(value, shape);
}

/// An access to whole runs, from the index of their first element. cuTile can then see that they are aligned.
Op runAccess(Builder& builder, Opcode code, const Pack& pack, int array, ValueId start) {
  ValueId offsets = builder.append({.code = Opcode::Arange}, {int32Type, {{std::ssize(pack.members)}}});
  offsets = builder.convert(offsets, builder.dtypeOf(start));
  return {.code = code, .operands = {builder.apply(Opcode::Add, {asColumn(builder, start), offsets})}, .target = array};
}

} // namespace

void loadPack(Context& context, const Pack& pack, const Address& address) {
  Builder& builder = context.builder;
  Op access = runAccess(builder, Opcode::Gather, pack, address.array, address.index.id);
  if (!context.lanes.isAlways(address.mask))
    access.operands.push_back(asColumn(builder, accessOperand(context, address, address.mask)));
  const Type type{context.program.arguments[address.array].dtype, builder.typeOf(access.operands.front()).shape};
  const ValueId runs = builder.append(std::move(access), type);
  for (int64_t at = 0; at < std::ssize(pack.members); ++at) {
    if (pack.members[at] == nullptr) continue;
    const ValueId column = builder.slice(runs, static_cast<int>(type.shape.size()) - 1, builder.int32(at));
    context.values.set(pack.members[at]->result(),
                       {builder.reshape(column, context.lanes.shapeOf(address.index.axes)), address.index.axes});
  }
}

void storePack(Context& context, const Pack& pack, Lanes mask) {
  Builder& builder = context.builder;
  simt::AxisSet axes = 0;
  for (const simt::Op* store : pack.members) axes |= context.values.get(simt::writtenValues(*store).front()).axes;
  const Address address = addressOf(context, *pack.members.front(), mask, axes);
  std::vector<ValueId> parts;
  parts.reserve(pack.members.size());
  for (const simt::Op* store : pack.members)
    parts.push_back(asColumn(builder, context.lanes.spread(storedValue(context, *store), address.index.axes).id));
  const ValueId runs = builder.join(std::move(parts));
  Op access = runAccess(builder, Opcode::Scatter, pack, address.array, address.index.id);
  access.operands.push_back(runs);
  if (!context.lanes.isAlways(address.mask))
    access.operands.push_back(asColumn(builder, accessOperand(context, address, address.mask)));
  builder.append(std::move(access));
}

} // namespace tilescope::tile
