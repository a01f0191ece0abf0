#include "core/tile/lower/contraction.h"

#include "core/analysis/contraction.h"
#include "core/tile/lower/collectives.h"

#include <bit>

namespace tilescope::tile {

namespace {

/// A factor's tile, with zeros past the end of the summed axis.
Lanes factorOf(Context& context, const simt::Op& contract, size_t side) {
  return context.lanes.spread(
      withIdentity(context, simt::Opcode::FAdd, contract.operands[side], context.lanes.always(), contract.axes, 0),
      contract.axes);
}

} // namespace

ValueId multiplyAdd(Context& context, const simt::Op& contract, ValueId sum) {
  const Source& source = context.source;
  Builder& builder = context.builder;
  LaneBuilder& lanes = context.lanes;
  const int depth = std::countr_zero(contract.axes);
  const std::vector<int> sides = lanes.inOrder(source.axes[contract.result()]);
  std::vector<ValueId> factors(2);
  for (const size_t side : {0, 1}) {
    const Lanes value = factorOf(context, contract, side);
    const bool isLeft = (value.axes & simt::axisBit(sides.front())) != 0;
    factors[isLeft ? 0 : 1] =
        builder.permute(value.id, lanes.inOrder(value.axes),
                        isLeft ? std::vector{sides.front(), depth} : std::vector{depth, sides.back()});
  }
  // A `contract` reads bytes as signed, whatever their arrays hold.
  for (ValueId& factor : factors) factor = builder.convert(factor, {builder.dtypeOf(factor).scalar});
  const auto mma = [&](ValueId a, ValueId b, ValueId accumulator) {
    return builder.append({.code = Opcode::Mma, .operands = {a, b, accumulator}}, builder.typeOf(accumulator));
  };
  const DType single{ScalarType::F32};
  if (source.schedule.tf32 == Tf32::Never || builder.dtypeOf(factors[0]) != single)
    return mma(factors[0], factors[1], sum);

  const DType rounded{ScalarType::TF32};
  const std::vector<ValueId> high{builder.convert(factors[0], rounded), builder.convert(factors[1], rounded)};
  if (source.schedule.tf32 == Tf32::Split) {
    const auto low = [&](size_t at) {
      return builder.convert(builder.apply(Opcode::Sub, {factors[at], builder.convert(high[at], single)}), rounded);
    };
    // The small products go first, where they lose least.
    sum = mma(low(0), high[1], sum);
    sum = mma(high[0], low(1), sum);
  }
  return mma(high[0], high[1], sum);
}

ValueId addUnmaskedTerms(Context& context, const simt::Op& contract, ValueId sum) {
  Builder& builder = context.builder;
  LaneBuilder& lanes = context.lanes;
  const int depth = std::countr_zero(contract.axes);
  const Lanes a = factorOf(context, contract, 0), b = factorOf(context, contract, 1);
  // A guard on the rows and one on the columns would make a tile of three dimensions together.
  std::vector<Lanes> guards;
  for (const simt::ValueId guard : context.source.facts.conjuncts(*analysis::maskOf(contract)))
    guards.push_back(lanes.spread(context.values.get(guard), contract.axes));
  const Builder::CountedLoop steps{.start = builder.int32(0),
                                   .end = context.positions.tileOf(lanes.placementOf(depth)),
                                   .step = builder.int32(1),
                                   .counterName = "step",
                                   .initial = {sum},
                                   .names = {builder.nameOf(sum)}};
  const auto addStep = [&](ValueId step, const std::vector<ValueId>& sums) {
    const auto atStep = [&](Lanes tile, DType dtype) {
      const ValueId slice = builder.slice(tile.id, lanes.dimensionOf(depth, tile.axes), step);
      const simt::AxisSet rest = tile.axes & ~contract.axes;
      return Lanes{builder.reshape(builder.convert(slice, dtype), lanes.shapeOf(rest)), rest};
    };
    const Lanes before{sums.front(), context.source.tiledAxesOf(contract.result())};
    const Lanes term = lanes.apply(Opcode::Mul, {atStep(a, builder.dtypeOf(sum)), atStep(b, builder.dtypeOf(sum))});
    const Lanes after = lanes.apply(Opcode::Add, {before, term});
    Lanes mask = lanes.always();
    for (const Lanes guard : guards) mask = lanes.both(mask, atStep(guard, boolType));
    return std::vector{lanes.apply(Opcode::Where, {mask, after, before}).id};
  };
  return builder.countedLoop(steps, addStep).front();
}

} // namespace tilescope::tile
