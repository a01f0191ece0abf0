#include "core/simt/combiner.h"
#include "core/tile/lower/lowering.h"

#include <algorithm>
#include <bit>

namespace tilescope::tile {

using Simt = simt::Opcode;

Lanes Lowering::withIdentity(Simt combiner, simt::ValueId value, Lanes mask, simt::AxisSet axes,
                             std::optional<uint64_t> identity) {
  const Lanes operand{arithmetic_.withSignOf(combiner, get(value).id), get(value).axes};
  if (!identity) identity = simt::identityOf(combiner, kernel_.typeOf(value));
  if (identity != 0 || !isZeroPadded(value, axes & lanes_.tiled())) mask = lanes_.both(mask, inside(axes));
  return lanes_.masked(mask, operand, *identity);
}

Lanes Lowering::lowerReduce(const simt::Op& op) {
  return lanes_.reduce(termsOf(op), counterpartOf(op.combiner), op.axes, keepsNan(op));
}

Lanes Lowering::lowerScan(const simt::Op& op) {
  // Padding lanes come last, where they reach no prefix.
  const Lanes value =
      lanes_.spread(withIdentity(op.combiner, op.operands[0], get(op.operands[1]), 0), axes_[op.result()]);
  Op scan{.code = Opcode::Scan,
          .operands = {value.id},
          .axis = lanes_.dimensionOf(std::countr_zero(op.axes), value.axes),
          .combiner = counterpartOf(op.combiner)};
  if (op.operands.size() > 2) scan.operands.push_back(lanes_.spread(get(op.operands[2]), value.axes).id);
  return {builder_.append(scan, builder_.typeOf(value.id)), value.axes};
}

Lanes Lowering::lowerVote(const simt::Op& op) {
  const Lanes thread = axisStates_.at(threads_.axes().front()).index;
  Lanes votes = lanes_.both(mask_, inside(thread.axes));
  if (op.code != Simt::ActiveMask) votes = lanes_.both(votes, get(op.operands.back()));
  if (op.code == Simt::BarrierCount)
    return lanes_.reduce({builder_.convert(votes.id, int32Type), votes.axes}, Opcode::Add, thread.axes);

  constexpr DType bits{ScalarType::I32, true};
  const ValueId lane = builder_.convert(builder_.apply(Opcode::Mod, {thread.id, builder_.int32(warpSize)}), bits);
  const Lanes own =
      lanes_.masked(votes, {builder_.apply(Opcode::Shl, {builder_.constant(bits, 1), lane}), thread.axes}, 0);
  const int64_t width = std::min<int64_t>(program_.lanes, warpSize);
  const Shape warps{{program_.lanes / width}, {width}};
  const ValueId sums =
      builder_.reshape(builder_.reduce(builder_.reshape(own.id, warps), Opcode::Add, 1), {warps[0], {1}});
  const Lanes ballot{builder_.reshape(builder_.broadcast(sums, warps), {{program_.lanes}}), thread.axes};
  if (op.code == Simt::ActiveMask || facts_.isConstant(op.operands[0], UINT32_MAX)) return ballot;
  const Lanes members = get(op.operands[0]);
  return lanes_.apply(Opcode::And, {ballot, {builder_.convert(members.id, bits), members.axes}});
}

} // namespace tilescope::tile
