#pragma once

#include "core/base/accuracy.h"
#include "core/tile/ir/opcode.h"

namespace tilescope::tile {

/// Whether cuTile's function takes `rounding_mode=APPROX`.
constexpr bool roundsApproximately(Opcode code) {
  return code == Opcode::TrueDiv || code == Opcode::Sqrt || code == Opcode::Exp || code == Opcode::Tanh;
}

/// Whether it takes `flush_to_zero=True`. `ct.exp2` and `ct.rsqrt` are always the hardware's approximations.
constexpr bool flushesToZero(Opcode code) {
  return code == Opcode::TrueDiv || code == Opcode::Sqrt || code == Opcode::Exp2 || code == Opcode::Rsqrt;
}

/// The fastest form of an op that cuTile has and that `allowed` permits.
constexpr Accuracy offeredAccuracy(Opcode code, Accuracy allowed) {
  if (allowed == Accuracy::Flushed && flushesToZero(code)) return allowed;
  return allowed != Accuracy::Precise && roundsApproximately(code) ? Accuracy::Approximate : Accuracy::Precise;
}

} // namespace tilescope::tile
