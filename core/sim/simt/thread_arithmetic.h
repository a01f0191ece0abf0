#pragma once

#include "core/sim/simt/thread_program.h"

#include <algorithm>

namespace tilescope::sim {

/// Two runs that each keep to a value's error differ by twice that; the rest is room for another order of summation.
constexpr double errorMargin = 4;

/// Float arithmetic and the conversions of floats, with the error that each adds.
Register computeFloat(const Instruction& instruction, const Register& a, const Register& b, const Register& c);

inline int64_t asSigned(const Register& value, int unusedBits) {
  return static_cast<int64_t>(value.bits << unusedBits) >> unusedBits;
}

/// The result of a pure instruction. Operands that it lacks must have no error and no taint. `undefined` is the taint
/// for a division by zero.
[[gnu::always_inline]] inline Register compute(const Instruction& instruction, const Register& a, const Register& b,
                                               const Register& c, Taint undefined) {
  using enum simt::Opcode;
  const int unused = instruction.unusedBits;
  const auto width = static_cast<uint64_t>(64 - unused);
  const uint64_t ones = ~uint64_t{0} >> unused;
  const uint64_t x = a.bits;
  const uint64_t y = b.bits;
  const int64_t signedX = asSigned(a, unused);
  const int64_t signedY = asSigned(b, unused);
  const Taint inherited = a.taint > b.taint ? a.taint : b.taint;
  // Only the bits of an inexact float have an error here.
  const bool isInexact = a.error + b.error != 0;
  const float error = isInexact && instruction.packsHalves ? std::max(a.error, b.error) : 0;
  const Taint taint = inherited == 0 && isInexact && !instruction.packsHalves ? closeCall : inherited;
  const auto result = [&](auto bits) { return Register{static_cast<uint64_t>(bits) & ones, error, taint}; };
  // An operand that decides the result by itself hides the other's taint, as in `inside && value > 0`.
  const auto settled = [&](uint64_t by) { return (x == by && a.taint == 0) || (y == by && b.taint == 0); };

  switch (instruction.code) {
  case Add: return result(x + y);
  case Sub: return result(x - y);
  case Mul: return taint != 0 && settled(0) ? Register{} : result(x * y);
  case SDiv:
    if (y == 0) return {0, 0, undefined};
    return signedY == -1 ? result(0 - x) : result(signedX / signedY);
  case SRem: return y == 0 ? Register{0, 0, undefined} : result(signedY == -1 ? 0 : signedX % signedY);
  case UDiv: return y == 0 ? Register{0, 0, undefined} : result(x / y);
  case URem: return y == 0 ? Register{0, 0, undefined} : result(x % y);
  case Shl: return result(y < width ? x << y : 0);
  case LShr: return result(y < width ? x >> y : 0);
  case AShr: return result(signedX >> std::min(y, width - 1));
  case SMin: return result(std::min(signedX, signedY));
  case SMax: return result(std::max(signedX, signedY));
  case UMin: return result(std::min(x, y));
  case UMax: return result(std::max(x, y));
  case Neg: return result(0 - x);
  case Abs: return result(signedX < 0 ? 0 - x : x);
  case And: return taint != 0 && settled(0) ? Register{} : result(x & y);
  case Or: return taint != 0 && settled(ones) ? Register{ones} : result(x | y);
  case Xor: return result(x ^ y);
  case Not: return result(~x);
  // A compare-and-swap loop tests a float's bits against themselves, which no rounding can turn.
  case Eq: return {x == y, 0, inherited};
  case Ne: return {x != y, 0, inherited};
  case SLt: return result(signedX < signedY);
  case SLe: return result(signedX <= signedY);
  case SGt: return result(signedX > signedY);
  case SGe: return result(signedX >= signedY);
  case ULt: return result(x < y);
  case ULe: return result(x <= y);
  case UGt: return result(x > y);
  case UGe: return result(x >= y);
  case SExt: return {truncateBits(instruction.resultType, static_cast<uint64_t>(signedX)), 0, taint};
  case ZExt: return result(x);
  case Trunc: return {truncateBits(instruction.resultType, x), 0, taint};
  case Bitcast: return a;
  case Select: {
    const Register& chosen = x != 0 ? b : c;
    return {chosen.bits, chosen.error, std::max(a.taint, chosen.taint)};
  }
  default: return computeFloat(instruction, a, b, c);
  }
}

} // namespace tilescope::sim
