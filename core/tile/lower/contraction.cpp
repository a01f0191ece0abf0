#include "core/tile/lower/contraction.h"

#include "core/tile/lower/collectives.h"

#include <bit>

namespace tilescope::tile {

ValueId multiplyAdd(Context& context, const simt::Op& contract, ValueId sum) {
  const Source& source = context.source;
  Builder& builder = context.builder;
  LaneBuilder& lanes = context.lanes;
  const int depth = std::countr_zero(contract.axes);
  const std::vector<int> sides = lanes.inOrder(source.axes[contract.result()]);
  std::vector<ValueId> factors(2);
  for (const simt::ValueId factor : contract.operands) {
    const Lanes value = lanes.spread(
        withIdentity(context, simt::Opcode::FAdd, factor, lanes.always(), contract.axes, 0), contract.axes);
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

} // namespace tilescope::tile
