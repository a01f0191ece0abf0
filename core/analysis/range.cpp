#include "core/analysis/range.h"

#include <algorithm>
#include <bit>

namespace tilescope::analysis {
namespace {

using simt::Opcode;

constexpr Range unknownTruth{0, 1};

Range truth(bool always, bool never) { return {always ? 1 : 0, never ? 0 : 1}; }

Range compare(Opcode code, const Range& a, const Range& b) {
  const bool signsAgree = a.isNonNegative() && b.isNonNegative();
  switch (code) {
  case Opcode::Eq: return truth(a.low == b.high && a.high == b.low, (a - b).excludesZero());
  case Opcode::Ne: return truth((a - b).excludesZero(), a.low == b.high && a.high == b.low);
  case Opcode::SLt: return truth(a.high < b.low, a.low >= b.high);
  case Opcode::SLe: return truth(a.high <= b.low, a.low > b.high);
  case Opcode::SGt: return compare(Opcode::SLt, b, a);
  case Opcode::SGe: return compare(Opcode::SLe, b, a);
  case Opcode::ULt: return signsAgree ? compare(Opcode::SLt, a, b) : unknownTruth;
  case Opcode::ULe: return signsAgree ? compare(Opcode::SLe, a, b) : unknownTruth;
  case Opcode::UGt: return compare(Opcode::ULt, b, a);
  default: return compare(Opcode::ULe, b, a);
  }
}

/// The bounds in exact arithmetic, which may lie outside the type; nothing where none are known.
std::optional<Range> exactBounds(Opcode code, int width, const Range& a, const Range& b) {
  const bool bothNonNegative = a.isNonNegative() && b.isNonNegative();
  const bool shifts = b.within({0, width - 1});
  const Wide allOnes = (Wide{1} << width) - 1;
  switch (code) {
  case Opcode::Add: return a + b;
  case Opcode::Sub: return a - b;
  case Opcode::Mul: return a * b;
  case Opcode::Neg: return Range{} - a;
  case Opcode::Abs: return Range{0, std::max(-a.low, a.high)};
  case Opcode::SMin: return Range{std::min(a.low, b.low), std::min(a.high, b.high)};
  case Opcode::SMax: return Range{std::max(a.low, b.low), std::max(a.high, b.high)};
  case Opcode::UMin:
  case Opcode::And:
    if (bothNonNegative) return Range{0, std::min(a.high, b.high)};
    if (a.isNonNegative() || b.isNonNegative()) return Range{0, a.isNonNegative() ? a.high : b.high};
    break;
  case Opcode::UMax:
  case Opcode::Or:
  case Opcode::Xor:
    if (bothNonNegative) return Range{0, (Wide{1} << std::bit_width(static_cast<uint64_t>(a.high | b.high))) - 1};
    break;
  case Opcode::Shl:
    if (shifts) return a * Range{Wide{1} << b.low, Wide{1} << b.high};
    break;
  case Opcode::LShr:
    if (!a.isNonNegative()) return shifts ? std::optional(Range{0, allOnes >> b.low}) : std::nullopt;
    [[fallthrough]];
  case Opcode::AShr:
    if (shifts) return Range{a.low >> b.low, a.high >> b.low}.unite({a.low >> b.high, a.high >> b.high});
    return a.unite({});
  case Opcode::UDiv:
    if (!a.isNonNegative()) return b.low > 0 ? std::optional(Range{0, allOnes / b.low}) : std::nullopt;
    if (b.low <= 0) return a.unite({});
    [[fallthrough]];
  case Opcode::SDiv:
    if (b.low > 0) return Range{a.low / b.low, a.high / b.low}.unite({a.low / b.high, a.high / b.high});
    if (bothNonNegative) return a.unite({});
    break;
  case Opcode::URem:
    if (b.isNonNegative()) return Range{0, std::max<Wide>(b.high - 1, 0)};
    if (a.isNonNegative()) return a.unite({});
    break;
  case Opcode::SRem: {
    const Wide largest = std::max<Wide>(std::max(-b.low, b.high) - 1, 0);
    return Range{std::clamp<Wide>(a.low, -largest, 0), std::clamp<Wide>(a.high, 0, largest)};
  }
  case Opcode::SExt:
  case Opcode::Trunc: return a;
  case Opcode::ZExt: return a.isNonNegative() ? a : Range{0, allOnes};
  default: break;
  }
  return std::nullopt;
}

} // namespace

Range Range::of(ScalarType type) {
  if (type == ScalarType::I1) return unknownTruth;
  const Wide half = Wide{1} << (bitWidth(type) - 1);
  return {-half, half - 1};
}

Range Range::unite(const Range& other) const { return {std::min(low, other.low), std::max(high, other.high)}; }

Range Range::operator*(const Range& other) const {
  const auto [least, greatest] = std::minmax({low * other.low, low * other.high, high * other.low, high * other.high});
  return {least, greatest};
}

Range rangeOfResult(const simt::Body& body, const simt::Op& op, const std::vector<Range>& operands) {
  const ScalarType type = body.typeOf(op.result());
  const Range whole = Range::of(type);
  if (op.code == Opcode::Const) {
    const Wide value = type == ScalarType::I1 ? op.bits : Wide{signExtend(type, op.bits)};
    return {value, value};
  }
  if (op.code == Opcode::Select) return operands[1].unite(operands[2]);
  if (operands.empty() || isFloat(body.typeOf(op.operands[0]))) return whole;
  if (simt::comparesIntegers(op.code)) return compare(op.code, operands[0], operands[1]);

  const auto exact = exactBounds(op.code, bitWidth(body.typeOf(op.operands[0])), operands.front(), operands.back());
  if (!exact) return whole;
  if (exact->within(whole)) return *exact;
  const Range defined{std::max(exact->low, whole.low), std::min(exact->high, whole.high)};
  return op.noSignedWrap && op.code != Opcode::Shl && defined.low <= defined.high ? defined : whole;
}

} // namespace tilescope::analysis
