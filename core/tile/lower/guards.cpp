#include "core/tile/lower/guards.h"

#include "core/base/walk.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

using Simt = simt::Opcode;

ValueId atOrigin(Context& context, simt::ValueId value, simt::AxisSet axes, std::optional<simt::ValueId> counter,
                 std::map<simt::ValueId, ValueId>& known) {
  Builder& builder = context.builder;
  if (value == counter) return builder.int32(0);
  if ((context.source.axes[value] & axes) == 0 && !(counter && context.source.facts.isComputedFrom(value, *counter)))
    return context.values.get(value).id;
  if (known.contains(value)) return known.at(value);
  const simt::Op& op = *context.source.definitions[value].op;
  std::vector<ValueId> operands;
  operands.reserve(op.operands.size());
  for (const simt::ValueId operand : op.operands) operands.push_back(atOrigin(context, operand, axes, counter, known));
  const auto isZero = [&](ValueId operand) { return builder.constantBits(operand) == 0; };
  const bool vanishes = op.code == Simt::Index || (op.code == Simt::Mul && std::ranges::any_of(operands, isZero)) ||
                        (op.code == Simt::Shl && isZero(operands.front()));
  return known[value] = vanishes ? builder.int32(0) : context.arithmetic.lower(op, std::move(operands));
}

} // namespace

ValueId atOrigin(Context& context, simt::ValueId value, simt::AxisSet axes, std::optional<simt::ValueId> counter) {
  std::map<simt::ValueId, ValueId> known;
  return context.builder.convert(atOrigin(context, value, axes, counter, known), int32Type);
}

ValueId pointsWithin(Context& context, const Bound& bound, ValueId extent) {
  Builder& builder = context.builder;
  const DType compared{ScalarType::I32, bound.isUnsigned};
  const ValueId first = builder.convert(atOrigin(context, bound.position, simt::axisBit(bound.axis)), compared);
  ValueId room = builder.apply(Opcode::Max, {builder.convert(context.values.get(bound.limit).id, compared), first});
  if (builder.constantBits(first) != 0) room = builder.apply(Opcode::Sub, {room, first});
  // From a negative start, the distance to the limit may be 2^31 or more.
  const DType distance{ScalarType::I32,
                       bound.isUnsigned || !context.source.facts.range(bound.position).isNonNegative()};
  const ValueId points =
      builder.apply(Opcode::Min, {builder.convert(room, distance), builder.convert(extent, distance)});
  return builder.suggestName(builder.convert(points, int32Type),
                             context.source.kernel.axes[bound.axis].name + "_count");
}

ValueId pointsOf(Context& context, int axis) {
  Builder& builder = context.builder;
  const ValueId extent = context.positions.extentOf(axis);
  const Op* definition = builder.definitionOf(extent);
  // Nothing is launched on an empty grid, and the shape of a view is never negative.
  const bool isNonNegative = context.source.kernel.axes[axis].extent.isPositive() ||
                             context.lanes.placementOf(axis).rest == Placement::Rest::Grid ||
                             (definition != nullptr && definition->code == Opcode::ArrayExtent);
  return isNonNegative ? extent : builder.apply(Opcode::Max, {extent, builder.int32(0)});
}

ValueId isMetByFirstLane(Context& context, simt::ValueId guard) {
  if (context.source.tiledAxesOf(guard) == 0) return context.values.get(guard).id;
  const Bound bound = *boundOf(context.source, guard);
  const ValueId points = pointsWithin(context, bound, pointsOf(context, bound.axis));
  return context.builder.apply(Opcode::Lt, {context.positions.firstIndexOf(bound.axis), points});
}

std::optional<CommonGuard> findCommonGuard(const Context& context, std::span<const simt::Op> ops) {
  const Source& source = context.source;
  if (ops.empty() || ops.back().code != Simt::Yield || !ops.back().operands.empty()) return std::nullopt;
  std::set<simt::ValueId> needed;
  std::vector<const simt::Op*> effects;
  std::map<simt::ValueId, std::optional<size_t>> opsBefore; ///< Nothing for a value of a nested region.
  const auto note = [&](const simt::Op& op) {
    if (simt::writesMemory(op.code) || info(op.code).effect == simt::Effect::Reports) effects.push_back(&op);
    if (const WindowAccess* window = op.code == Simt::Load ? context.arrays.windowOf(op) : nullptr)
      needed.insert(window->guards.begin(), window->guards.end());
  };
  for (size_t at = 0; at < ops.size(); ++at) {
    note(ops[at]);
    for (const simt::ValueId result : ops[at].results) opsBefore[result] = at + 1;
    for (const simt::Region& nested : ops[at].regions)
      walk(nested, [&](const simt::Op& inner) {
        note(inner);
        for (const simt::ValueId result : inner.results) opsBefore[result] = std::nullopt;
      });
  }
  std::optional<CommonGuard> earliest;
  for (const simt::ValueId guard : needed) {
    const auto isGuarded = [&](const simt::Op* effect) {
      return simt::writesMemory(effect->code) && source.facts.implies(effect->predicate(), guard);
    };
    const std::optional<size_t> place = opsBefore.try_emplace(guard, 0).first->second;
    const bool canTest = place && source.definitions[guard].op != nullptr && (source.axes[guard] & source.looped) == 0;
    if (canTest && !context.positions.meets(guard) && std::ranges::all_of(effects, isGuarded) &&
        (!earliest || *place < earliest->opsBefore))
      earliest = {guard, *place};
  }
  return earliest;
}

} // namespace tilescope::tile
