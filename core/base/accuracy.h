#pragma once

#include <cstdint>
#include <string_view>

namespace tilescope {

/// How exact a division or a maths function on fp32 must be. Each level allows the results of those before it.
enum class Accuracy : uint8_t {
  Precise,
  Approximate, ///< As exact as CUDA's intrinsic, such as `__expf` or `__fdividef`.
  Flushed      ///< It may also read and give subnormal numbers as zero.
};

/// Of an op of either IR. Such an op has no constant, so it keeps its accuracy in `bits`.
template <class Op>
Accuracy accuracyOf(const Op& op) {
  return op.operands.empty() ? Accuracy::Precise : static_cast<Accuracy>(op.bits);
}

template <class Op>
void setAccuracy(Op& op, Accuracy accuracy) {
  op.bits = static_cast<uint64_t>(accuracy);
}

/// As in PTX, the text of the IRs and the prelude's annotations. Precise has no name.
constexpr std::string_view accuracyName(Accuracy accuracy) {
  return accuracy == Accuracy::Flushed ? "ftz" : accuracy == Accuracy::Approximate ? "approx" : "";
}

} // namespace tilescope
