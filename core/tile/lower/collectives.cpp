#include "core/tile/lower/collectives.h"

#include "core/simt/combiner.h"
#include "core/tile/lower/tile_accesses.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tilescope::tile {
namespace {

using Simt = simt::Opcode;

} // namespace

Lanes withIdentity(Context& context, simt::Opcode combiner, simt::ValueId value, Lanes mask, simt::AxisSet axes,
                   std::optional<uint64_t> identity) {
  const Source& source = context.source;
  if (!identity) identity = simt::identityOf(combiner, source.kernel.typeOf(value));
  // One `where` can do the work of two.
  if (const simt::Op& op = source.facts.definition(value); op.code == Simt::Select && source.uses[value] == 1 &&
                                                           !context.values.isLowered(value) &&
                                                           source.facts.isConstant(op.operands.back(), *identity)) {
    mask = context.lanes.both(mask, context.values.get(op.operands.front()));
    value = op.operands[1];
  }
  const Lanes operand{context.arithmetic.withSignOf(combiner, context.values.get(value).id),
                      context.values.get(value).axes};
  if (identity != 0 || !isZeroPadded(context, value, axes & context.source.tiled))
    mask = context.lanes.both(mask, context.positions.inside(axes));
  return context.lanes.masked(mask, operand, *identity);
}

/// A maximum of nothing but NaN must be NaN, unless all that reads it is another maximum with a number.
bool keepsNan(const Source& source, const simt::Op& reduction) {
  if ((reduction.combiner != Simt::FMin && reduction.combiner != Simt::FMax) || !source.mayBeNan[reduction.result()])
    return false;
  const auto floors = [&](const Source::Definition& user) {
    return user.op != nullptr && user.op->code == reduction.combiner && !source.mayBeNan[user.op->result()] &&
           std::ranges::count(user.op->operands, reduction.result()) == 1;
  };
  return std::ranges::count_if(source.definitions, floors) != source.uses[reduction.result()];
}

uint64_t identityFor(const Source& source, const simt::Op& reduction) {
  const ScalarType type = source.kernel.typeOf(reduction.result());
  const bool picks = reduction.combiner == Simt::FMin || reduction.combiner == Simt::FMax;
  if (reduction.code == Simt::Contract) return 0;
  return picks && !keepsNan(source, reduction)
             ? encodeFloat(type, reduction.combiner == Simt::FMin ? INFINITY : -INFINITY)
             : simt::identityOf(reduction.combiner, type);
}

Lanes lowerReduce(Context& context, const simt::Op& op) {
  const Lanes terms = withIdentity(context, op.combiner, op.operands[0], context.values.get(op.predicate()), op.axes,
                                   identityFor(context.source, op));
  return context.lanes.reduce(terms, counterpartOf(op.combiner), op.axes, keepsNan(context.source, op));
}

Lanes lowerScan(Context& context, const simt::Op& op) {
  LaneBuilder& lanes = context.lanes;
  // Padding lanes come last, where they reach no prefix.
  const Lanes value =
      lanes.spread(withIdentity(context, op.combiner, op.operands[0], context.values.get(op.operands[1]), 0),
                   context.source.axes[op.result()]);
  Op scan{.code = Opcode::Scan,
          .operands = {value.id},
          .axis = lanes.dimensionOf(std::countr_zero(op.axes), value.axes),
          .combiner = counterpartOf(op.combiner)};
  if (op.operands.size() > 2) scan.operands.push_back(lanes.spread(context.values.get(op.operands[2]), value.axes).id);
  return {context.builder.append(scan, context.builder.typeOf(value.id)), value.axes};
}

Lanes lowerVote(Context& context, const simt::Op& op) {
  Builder& builder = context.builder;
  LaneBuilder& lanes = context.lanes;
  Program& program = context.program;
  const Lanes thread = context.positions.thread();
  Lanes votes = lanes.both(context.mask(), context.positions.inside(thread.axes));
  if (op.code != Simt::ActiveMask) votes = lanes.both(votes, context.values.get(op.operands.back()));
  if (op.code == Simt::BarrierCount)
    return lanes.reduce({builder.convert(votes.id, int32Type), votes.axes}, Opcode::Add, thread.axes);

  constexpr DType bits{ScalarType::I32, true};
  const ValueId lane = builder.convert(builder.apply(Opcode::Mod, {thread.id, builder.int32(warpSize)}), bits);
  const Lanes own =
      lanes.masked(votes, {builder.apply(Opcode::Shl, {builder.constant(bits, 1), lane}), thread.axes}, 0);
  const int64_t width = std::min<int64_t>(program.lanes, warpSize);
  const Shape warps{{program.lanes / width}, {width}};
  const ValueId sums = builder.reshape(builder.reduce(builder.reshape(own.id, warps), Opcode::Add, 1), {warps[0], {1}});
  const Lanes ballot{builder.reshape(builder.broadcast(sums, warps), {{program.lanes}}), thread.axes};
  if (op.code == Simt::ActiveMask || context.source.facts.isConstant(op.operands[0], UINT32_MAX)) return ballot;
  const Lanes members = context.values.get(op.operands[0]);
  return lanes.apply(Opcode::And, {ballot, {builder.convert(members.id, bits), members.axes}});
}

} // namespace tilescope::tile
