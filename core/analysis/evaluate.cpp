#include "core/analysis/evaluate.h"

#include <algorithm>
#include <cmath>

namespace tilescope::analysis {
namespace {

using simt::Opcode;

std::optional<uint64_t> evaluateInteger(Opcode code, ScalarType from, ScalarType to, uint64_t a, uint64_t b) {
  const int64_t signedA = signExtend(from, a);
  const int64_t signedB = signExtend(from, b);
  const auto width = static_cast<uint64_t>(bitWidth(from));
  if (b == 0 && simt::divides(code)) return std::nullopt;
  switch (code) {
  case Opcode::Add: return a + b;
  case Opcode::Sub: return a - b;
  case Opcode::Mul: return a * b;
  case Opcode::SDiv: return signedB == -1 ? -a : static_cast<uint64_t>(signedA / signedB);
  case Opcode::SRem: return signedB == -1 ? 0 : signedA % signedB;
  case Opcode::UDiv: return a / b;
  case Opcode::URem: return a % b;
  case Opcode::Shl: return b < width ? a << b : 0;
  case Opcode::LShr: return b < width ? a >> b : 0;
  case Opcode::AShr: return signedA >> std::min(b, width - 1);
  case Opcode::SMin: return std::min(signedA, signedB);
  case Opcode::SMax: return std::max(signedA, signedB);
  case Opcode::UMin: return std::min(a, b);
  case Opcode::UMax: return std::max(a, b);
  case Opcode::Neg: return -a;
  case Opcode::Abs: return signedA < 0 ? -a : a;
  case Opcode::And: return a & b;
  case Opcode::Or: return a | b;
  case Opcode::Xor: return a ^ b;
  case Opcode::Not: return ~a;
  case Opcode::Eq: return a == b;
  case Opcode::Ne: return a != b;
  case Opcode::SLt: return signedA < signedB;
  case Opcode::SLe: return signedA <= signedB;
  case Opcode::SGt: return signedA > signedB;
  case Opcode::SGe: return signedA >= signedB;
  case Opcode::ULt: return a < b;
  case Opcode::ULe: return a <= b;
  case Opcode::UGt: return a > b;
  case Opcode::UGe: return a >= b;
  case Opcode::SExt: return signedA;
  case Opcode::ZExt:
  case Opcode::Trunc: return a;
  case Opcode::SIToF:
  case Opcode::UIToF: {
    const long double exact = code == Opcode::SIToF ? static_cast<long double>(signedA) : static_cast<long double>(a);
    // Going through a double that is not exact would round twice.
    if (static_cast<double>(exact) != exact) return std::nullopt;
    return encodeFloat(to, static_cast<double>(exact));
  }
  default: return std::nullopt;
  }
}

std::optional<uint64_t> evaluateFloat(Opcode code, ScalarType to, double a, double b) {
  const double limit = std::ldexp(1.0, bitWidth(to) - 1);
  switch (code) {
  case Opcode::FEq: return a == b;
  case Opcode::FNe: return a != b;
  case Opcode::FLt: return a < b;
  case Opcode::FLe: return a <= b;
  case Opcode::FGt: return a > b;
  case Opcode::FGe: return a >= b;
  case Opcode::FAdd: return encodeFloat(to, a + b);
  case Opcode::FSub: return encodeFloat(to, a - b);
  case Opcode::FMul: return encodeFloat(to, a * b);
  case Opcode::FDiv: return encodeFloat(to, a / b);
  case Opcode::FMin: return encodeFloat(to, std::fmin(a, b));
  case Opcode::FMax: return encodeFloat(to, std::fmax(a, b));
  case Opcode::FNeg: return encodeFloat(to, -a);
  case Opcode::FAbs: return encodeFloat(to, std::fabs(a));
  case Opcode::Sqrt: return encodeFloat(to, std::sqrt(a));
  case Opcode::Floor: return encodeFloat(to, std::floor(a));
  case Opcode::Ceil: return encodeFloat(to, std::ceil(a));
  case Opcode::FConvert: return bitWidth(to) > 8 ? std::optional(encodeFloat(to, a)) : std::nullopt;
  case Opcode::FToSI: return std::fabs(a) < limit ? std::optional<uint64_t>(static_cast<int64_t>(a)) : std::nullopt;
  case Opcode::FToUI: return a >= 0 && a < 2 * limit ? std::optional(static_cast<uint64_t>(a)) : std::nullopt;
  default: return std::nullopt;
  }
}

} // namespace

std::optional<uint64_t> evaluate(Opcode code, ScalarType from, ScalarType to, std::span<const uint64_t> operands) {
  if (operands.empty()) return std::nullopt;
  if (code == Opcode::Select) return operands[operands[0] != 0 ? 1 : 2];
  if (code == Opcode::Bitcast) return operands[0];
  const uint64_t a = operands.front();
  const uint64_t b = operands.back();
  const auto bits = isInteger(from) ? evaluateInteger(code, from, to, a, b)
                                    : evaluateFloat(code, to, decodeFloat(from, a), decodeFloat(from, b));
  return bits ? std::optional(truncateBits(to, *bits)) : std::nullopt;
}

} // namespace tilescope::analysis
