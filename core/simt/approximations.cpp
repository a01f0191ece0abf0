#include "core/simt/approximations.h"

#include "core/base/walk.h"

#include <algorithm>
#include <array>

namespace tilescope::simt {

bool hasApproximation(Opcode code) {
  using enum Opcode;
  constexpr std::array codes{FDiv, Sqrt, Rsqrt, Exp, Exp2, Log, Log2, Pow, Sin, Cos, Tan, Tanh};
  return std::ranges::count(codes, code) != 0;
}

void approximate(const Body& body, Op& op, Accuracy accuracy) {
  if (hasApproximation(op.code) && body.typeOf(op.result()) == ScalarType::F32) setAccuracy(op, accuracy);
}

Accuracy strictestAccuracy(const Body& body, Opcode code) {
  std::optional<Accuracy> strictest;
  walk(body.region, [&](const Op& op) {
    if (op.code == code) strictest = std::min(accuracyOf(op), strictest.value_or(Accuracy::Flushed));
  });
  return strictest.value_or(Accuracy::Precise);
}

} // namespace tilescope::simt
