#include "core/tile/lower/lowering.h"

#include <bit>

namespace tilescope::tile {

ValueId Lowering::multiplyAdd(const simt::Op& contract, ValueId sum) {
  const int depth = std::countr_zero(contract.axes);
  const std::vector<int> sides = lanes_.inOrder(axes_[contract.result()]);
  std::vector<ValueId> factors(2);
  for (const simt::ValueId factor : contract.operands) {
    const Lanes value =
        lanes_.spread(withIdentity(simt::Opcode::FAdd, factor, lanes_.always(), contract.axes, 0), contract.axes);
    const bool isLeft = (value.axes & simt::axisBit(sides.front())) != 0;
    factors[isLeft ? 0 : 1] =
        builder_.permute(value.id, lanes_.inOrder(value.axes),
                         isLeft ? std::vector{sides.front(), depth} : std::vector{depth, sides.back()});
  }
  const auto mma = [&](ValueId a, ValueId b, ValueId accumulator) {
    return builder_.append({.code = Opcode::Mma, .operands = {a, b, accumulator}}, builder_.typeOf(accumulator));
  };
  const DType single{ScalarType::F32};
  if (schedule_.tf32 == Tf32::Never || builder_.dtypeOf(factors[0]) != single) return mma(factors[0], factors[1], sum);

  const DType rounded{ScalarType::TF32};
  const std::vector<ValueId> high{builder_.convert(factors[0], rounded), builder_.convert(factors[1], rounded)};
  if (schedule_.tf32 == Tf32::Split) {
    const auto low = [&](size_t at) {
      return builder_.convert(builder_.apply(Opcode::Sub, {factors[at], builder_.convert(high[at], single)}), rounded);
    };
    // The small products go first, where they lose least.
    sum = mma(low(0), high[1], sum);
    sum = mma(high[0], low(1), sum);
  }
  return mma(high[0], high[1], sum);
}

} // namespace tilescope::tile
