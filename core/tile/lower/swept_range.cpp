#include "core/tile/lower/swept_range.h"

#include "core/analysis/contraction.h"
#include "core/tile/lower/guards.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

using Simt = simt::Opcode;

/// The conditions without which a value is zero.
std::vector<simt::ValueId> guardsOfValue(const analysis::Facts& facts, simt::ValueId value) {
  const simt::Op& op = facts.definition(value);
  if (op.code == Simt::Load) return facts.conjuncts(op.predicate());
  if (op.code == Simt::Select && facts.isConstant(op.operands.back(), 0)) return facts.conjuncts(op.operands.front());
  return info(op.code).signature == simt::Signature::Cast ? guardsOfValue(facts, op.operands.front())
                                                          : std::vector<simt::ValueId>{};
}

/// The conditions without which a sink does nothing. A matrix multiply needs both factors to be zero, because zero
/// times an infinity is NaN, or else its mask to be false.
std::vector<simt::ValueId> guardsOfSink(const analysis::Facts& facts, const simt::Op& sink) {
  if (sink.code == Simt::Trap) return {};
  if (sink.code != Simt::Contract) return facts.conjuncts(sink.predicate());
  std::vector<simt::ValueId> guards = guardsOfValue(facts, sink.operands.front());
  const std::vector<simt::ValueId> others = guardsOfValue(facts, sink.operands[1]);
  std::erase_if(guards, [&](simt::ValueId guard) { return std::ranges::count(others, guard) == 0; });
  if (const auto mask = analysis::maskOf(sink)) std::ranges::copy(facts.conjuncts(*mask), std::back_inserter(guards));
  return guards;
}

/// A guard that compares the index along an axis with a limit, which may differ from lane to lane.
struct Limit {
  simt::ValueId value;
  bool isUpper;
  bool isInclusive;
};

std::optional<Limit> limitOf(const analysis::Facts& facts, simt::ValueId guard, int axis) {
  const simt::Op& test = facts.definition(guard);
  if (!simt::ordersSigned(test.code)) return std::nullopt;
  for (const size_t side : {0, 1})
    if (const simt::Op& index = facts.definition(test.operands[side]);
        index.code == Simt::Index && index.target == axis)
      return Limit{test.operands[1 - side], has(test.code, simt::trait::Less) == (side == 0),
                   has(test.code, simt::trait::OrEqual)};
  return std::nullopt;
}

ValueId lastIndexOf(Context& context, int axis) {
  Builder& builder = context.builder;
  Positions& positions = context.positions;
  const ValueId toLast =
      builder.apply(Opcode::Sub, {positions.tileOf(context.lanes.placementOf(axis)), builder.int32(1)});
  const ValueId last =
      builder.apply(Opcode::Min, {builder.apply(Opcode::Add, {positions.firstIndexOf(axis), toLast}),
                                  builder.apply(Opcode::Sub, {positions.extentOf(axis), builder.int32(1)})});
  return builder.suggestName(last, "last_" + context.source.kernel.axes[axis].name);
}

/// The highest or the lowest that an integer gets in the tile, from the tile's corners. Nothing unless it is a short
/// expression of indices that does not wrap.
std::optional<ValueId> extremeAtCorners(Context& context, simt::ValueId value, bool isHighest, int depthLeft = 6) {
  const Source& source = context.source;
  if (source.tiledAxesOf(value) == 0) return context.values.get(value).id;
  const simt::Op& op = source.facts.definition(value);
  if (op.code == Simt::Index)
    return isHighest ? lastIndexOf(context, op.target) : context.positions.firstIndexOf(op.target);
  const auto hasPositiveConstant = [&] {
    return source.facts.constant(op.operands.back()) && source.facts.range(op.operands.back()).low > 0;
  };
  const bool mayWrap = op.code == Simt::Add || op.code == Simt::Sub || (op.code == Simt::Mul && hasPositiveConstant());
  const bool keepsOrder = mayWrap ? source.facts.isExact(value)
                                  : op.code == Simt::SMin || op.code == Simt::SMax ||
                                        ((op.code == Simt::SDiv || op.code == Simt::AShr) && hasPositiveConstant());
  // With a lane's value on both sides, the corners could give a sum that no lane has, and that wraps.
  const auto variesInTile = [&](simt::ValueId operand) { return source.tiledAxesOf(operand) != 0; };
  if (!keepsOrder || depthLeft == 0 || (mayWrap && std::ranges::all_of(op.operands, variesInTile))) return std::nullopt;
  const auto left = extremeAtCorners(context, op.operands.front(), isHighest, depthLeft - 1);
  const auto right = extremeAtCorners(context, op.operands.back(), isHighest != (op.code == Simt::Sub), depthLeft - 1);
  return left && right ? std::optional(context.arithmetic.lower(op, {*left, *right})) : std::nullopt;
}

/// A loop whose bound is a reduction of a tile gets a further group of warps from tileiras, and so fewer registers.
ValueId extremeInTile(Context& context, simt::ValueId value, bool isHighest) {
  Builder& builder = context.builder;
  if (const auto extreme = extremeAtCorners(context, value, isHighest)) return builder.convert(*extreme, int32Type);
  const Lanes all = context.values.get(value);
  return context.lanes
      .reduce({builder.convert(all.id, int32Type), all.axes}, isHighest ? Opcode::Max : Opcode::Min, all.axes)
      .id;
}

void keepToLimit(Context& context, const Limit& limit, SweptRange& range) {
  Builder& builder = context.builder;
  // A lower limit that all tiles share seldom passes the first of them.
  if (!limit.isUpper && context.source.axes[limit.value] == 0) return;
  ValueId loosest = extremeInTile(context, limit.value, limit.isUpper);
  if (!limit.isUpper) {
    range.first = builder.apply(Opcode::Max, {loosest, range.first});
    return;
  }
  // Any limit but an index may be INT_MAX.
  if (limit.isInclusive && !context.source.facts.isDefinedBy(limit.value, Simt::Index))
    loosest = builder.apply(Opcode::Min, {loosest, builder.int32(INT32_MAX - 1)});
  if (limit.isInclusive) loosest = builder.apply(Opcode::Add, {loosest, builder.int32(1)});
  range.extent = builder.apply(Opcode::Min, {loosest, range.extent});
}

} // namespace

SweptRange sweptRange(Context& context, int axis, simt::AxisSet closed, const std::vector<const simt::Op*>& sinks) {
  const Source& source = context.source;
  Builder& builder = context.builder;
  const simt::AxisSet unplaced = source.looped & (closed | ~context.positions.open());
  SweptRange range{builder.int32(0), context.positions.extentOf(axis)};
  for (const simt::ValueId guard : guardsOfSink(source.facts, *sinks.front())) {
    const auto isGuarded = [&](const simt::Op* sink) {
      return std::ranges::count(guardsOfSink(source.facts, *sink), guard) > 0;
    };
    if (!std::ranges::all_of(sinks, isGuarded)) continue;
    const auto bound = boundOf(source, guard);
    if (const auto limit = limitOf(source.facts, guard, axis); limit && (source.axes[limit->value] & unplaced) == 0) {
      keepToLimit(context, *limit, range);
    } else if (bound && bound->axis == axis &&
               (source.axes[guard] & (unplaced | source.tiled)) == simt::axisBit(axis) &&
               (source.tiled & simt::axisBit(axis)) != 0) {
      const ValueId points = pointsWithin(context, *bound, pointsOf(context, axis));
      const bool isFirst = range.extent == context.positions.extentOf(axis);
      range.extent = isFirst ? points : builder.apply(Opcode::Min, {points, range.extent});
    } else {
      continue;
    }
    if (bound && bound->axis == axis) range.met.push_back(guard);
  }
  return range;
}

} // namespace tilescope::tile
