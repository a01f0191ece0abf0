#include "core/tile/lower/contraction.h"

#include "core/analysis/contraction.h"
#include "core/tile/lower/collectives.h"

#include <bit>

namespace tilescope::tile {

namespace {

/// The tiles of the factors, with zeros past the end of the summed axis.
std::vector<Lanes> factorsOf(Context& context, const simt::Op& contract) {
  std::vector<Lanes> factors;
  for (const simt::ValueId factor : std::span(contract.operands).first(2))
    factors.push_back(context.lanes.spread(
        withIdentity(context, simt::Opcode::FAdd, factor, context.lanes.always(), contract.axes, 0), contract.axes));
  return factors;
}

ValueId multiplyTiles(Context& context, const simt::Op& contract, const std::vector<Lanes>& tiles, ValueId sum) {
  const Source& source = context.source;
  Builder& builder = context.builder;
  LaneBuilder& lanes = context.lanes;
  const int depth = std::countr_zero(contract.axes);
  const std::vector<int> sides = lanes.inOrder(source.axes[contract.result()]);
  std::vector<ValueId> factors(2);
  for (const Lanes value : tiles) {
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

} // namespace

ValueId multiplyAdd(Context& context, const simt::Op& contract, ValueId sum) {
  return multiplyTiles(context, contract, factorsOf(context, contract), sum);
}

/// Each step is a whole `ct.mma` of tiles that are zero at the other steps. With `ct.extract` instead, an fp16 GEMM
/// took two minutes to compile.
ValueId addUnmaskedTerms(Context& context, const simt::Op& contract, ValueId sum) {
  Builder& builder = context.builder;
  LaneBuilder& lanes = context.lanes;
  const std::vector<Lanes> factors = factorsOf(context, contract);
  // A guard on the rows and one on the columns would make a tile of three dimensions together.
  std::vector<Lanes> guards;
  for (const simt::ValueId guard : context.source.facts.conjuncts(*analysis::maskOf(contract)))
    guards.push_back(context.values.get(guard));
  // tileiras would unroll a loop to a constant, and take 20 seconds over it.
  Positions& positions = context.positions;
  const int depth = std::countr_zero(contract.axes);
  const ValueId stepsLeft = builder.apply(Opcode::Sub, {positions.extentOf(depth), positions.firstIndexOf(depth)});
  const Builder::CountedLoop steps{
      .start = builder.int32(0),
      .end = builder.apply(Opcode::Min, {stepsLeft, positions.tileOf(lanes.placementOf(depth))}),
      .step = builder.int32(1),
      .counterName = "step",
      .initial = {sum},
      .names = {builder.nameOf(sum)}};
  const auto addStep = [&](ValueId step, const std::vector<ValueId>& sums) {
    const Lanes inTile{builder.append({.code = Opcode::Arange}, {int32Type, lanes.shapeOf(contract.axes)}),
                       contract.axes};
    const Lanes atStep = lanes.apply(Opcode::Eq, {inTile, {step}});
    builder.suggestName(atStep.id, "at_step");
    const Lanes before{sums.front(), context.source.tiledAxesOf(contract.result())};
    const std::vector ofStep{lanes.masked(atStep, factors.front(), 0), lanes.masked(atStep, factors.back(), 0)};
    const Lanes after{multiplyTiles(context, contract, ofStep, before.id), before.axes};
    Lanes mask = lanes.always();
    for (const Lanes guard : guards) mask = lanes.both(mask, lanes.any(lanes.both(guard, atStep), ~contract.axes));
    return std::vector{lanes.apply(Opcode::Where, {mask, after, before}).id};
  };
  return builder.countedLoop(steps, addStep).front();
}

} // namespace tilescope::tile
