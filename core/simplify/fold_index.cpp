#include "core/rewrite/folder.h"

#include <algorithm>
#include <bit>
#include <set>

namespace tilescope::rewrite {
namespace {

using namespace simt;
using analysis::Polynomial;
using analysis::Range;
using Folded = std::optional<ValueId>;
using enum ScalarType;

Folded foldPolynomial(Folder& folder, const Op& op) {
  if (op.code == Opcode::SRem || op.code == Opcode::URem) return std::nullopt;
  const auto polynomial = folder.facts().polynomialOf(op);
  if (!polynomial) return std::nullopt;
  const ScalarType type = polynomial->type();
  if (const auto value = polynomial->asConstant()) return folder.constant(type, *value);
  const std::vector<ValueId> atoms = polynomial->atoms();
  if (*polynomial == Polynomial::atom(type, atoms.front())) return atoms.front();

  // The source's own spelling reads best, so it is rebuilt only where something cancels.
  std::set<ValueId> written;
  for (const ValueId operand : op.operands) {
    const Polynomial part = folder.facts().polynomial(operand);
    if (part == *polynomial) return operand;
    for (const ValueId atom : part.atoms()) written.insert(atom);
  }
  return atoms.size() < written.size() ? Folded(folder.build(*polynomial)) : std::nullopt;
}

/// Where no operand is negative, signed and unsigned ops agree. The signed ones need no casts in cuTile.
Folded preferSigned(Folder& folder, const Op& op) {
  Opcode code{};
  switch (op.code) {
  case Opcode::UDiv: code = Opcode::SDiv; break;
  case Opcode::URem: code = Opcode::SRem; break;
  case Opcode::LShr: code = Opcode::AShr; break;
  case Opcode::UMin: code = Opcode::SMin; break;
  case Opcode::UMax: code = Opcode::SMax; break;
  case Opcode::ULt: code = Opcode::SLt; break;
  case Opcode::ULe: code = Opcode::SLe; break;
  case Opcode::UGt: code = Opcode::SGt; break;
  case Opcode::UGe: code = Opcode::SGe; break;
  case Opcode::ZExt: code = Opcode::SExt; break;
  case Opcode::UIToF: code = Opcode::SIToF; break;
  default: return std::nullopt;
  }
  const auto agrees = [&](ValueId value) {
    return folder.typeOf(value) != I1 && folder.facts().range(value).isNonNegative();
  };
  if (!std::ranges::all_of(op.operands, agrees)) return std::nullopt;
  return folder.make({.code = code, .operands = op.operands}, folder.typeOf(op.result()));
}

/// Division and remainder by a constant, also spelled as a shift or a mask.
Folded foldDivision(Folder& folder, const Op& op) {
  const analysis::Facts& facts = folder.facts();
  const auto constant = facts.constant(op.operands[1]);
  const ScalarType type = folder.typeOf(op.result());
  if (!constant || type == I1 || *constant >= (uint64_t{1} << 30)) return std::nullopt;
  auto divisor = signExtend(type, *constant);
  if (op.code == Opcode::AShr) divisor = *constant < 30 ? int64_t{1} << *constant : 0;
  if (op.code == Opcode::And) divisor = divisor > 0 && std::has_single_bit(*constant + 1) ? divisor + 1 : 0;
  const bool wantsRemainder = op.code == Opcode::SRem || op.code == Opcode::And;
  const ValueId dividend = op.operands[0];
  if (divisor == 1) return wantsRemainder ? folder.constant(type, 0) : dividend;
  if (divisor <= 0 || !facts.range(dividend).isNonNegative()) return std::nullopt;
  if (facts.range(dividend).high < divisor) return wantsRemainder ? dividend : folder.constant(type, 0);

  const Polynomial whole = facts.polynomial(dividend);
  Polynomial quotient(type);
  Polynomial rest(type);
  for (const auto& [monomial, coefficient] : whole.terms())
    if (coefficient % divisor == 0)
      quotient.add(monomial, coefficient / divisor);
    else
      rest.add(monomial, coefficient);
  const auto restRange = facts.exactRange(rest);
  if (quotient.terms().empty() || !facts.exactRange(whole) || !restRange || !restRange->isNonNegative())
    return std::nullopt;
  if (wantsRemainder) return folder.apply(op.code, {folder.build(rest), op.operands[1]});
  return restRange->high < divisor ? Folded(folder.build(quotient)) : std::nullopt;
}

Folded foldTruncation(Folder& folder, const Op& op) {
  const Op wide = folder.facts().definition(op.operands[0]);
  const ScalarType type = folder.typeOf(op.result());
  const auto narrow = [&](size_t at) { return folder.cast(Opcode::Trunc, wide.operands[at], type); };
  if (wide.code == Opcode::SExt || wide.code == Opcode::ZExt || wide.code == Opcode::Trunc)
    return folder.typeOf(wide.operands[0]) > type ? narrow(0) : folder.cast(wide.code, wide.operands[0], type);
  if (type != I32) return std::nullopt;
  switch (wide.code) {
  case Opcode::Shl:
    if (!folder.facts().range(wide.operands[1]).within({0, 31})) return std::nullopt;
    [[fallthrough]];
  case Opcode::Add:
  case Opcode::Sub:
  case Opcode::Mul: return folder.apply(wide.code, {narrow(0), narrow(1)});
  case Opcode::Neg: return folder.apply(wide.code, {narrow(0)});
  case Opcode::Select: return folder.apply(wide.code, {wide.operands[0], narrow(1), narrow(2)});
  default: return std::nullopt;
  }
}

/// 64-bit arithmetic on values that were widened from 32 bits, whose result fits 32 bits too.
Folded foldWideArithmetic(Folder& folder, const Op& op) {
  const bool compares = comparesIntegers(op.code) && !has(op.code, trait::Unsigned);
  const bool computes = op.code == Opcode::Add || op.code == Opcode::Sub || op.code == Opcode::Mul ||
                        op.code == Opcode::SDiv || op.code == Opcode::SRem || op.code == Opcode::SMin ||
                        op.code == Opcode::SMax;
  if ((!compares && !computes) || folder.typeOf(op.operands[0]) != I64) return std::nullopt;
  const analysis::Facts& facts = folder.facts();
  std::vector<Range> ranges;
  for (const ValueId operand : op.operands) {
    ranges.push_back(facts.range(operand));
    if (!ranges.back().within(Range::of(I32))) return std::nullopt;
    if (!facts.isDefinedBy(operand, Opcode::SExt) && !facts.constant(operand)) return std::nullopt;
  }
  Range exact = ranges[0] * Range{-1, 1};
  if (op.code == Opcode::Add) exact = ranges[0] + ranges[1];
  if (op.code == Opcode::Sub) exact = ranges[0] - ranges[1];
  if (op.code == Opcode::Mul) exact = ranges[0] * ranges[1];
  if (computes && !exact.within(Range::of(I32))) return std::nullopt;
  const ValueId narrow = folder.apply(
      op.code, {folder.cast(Opcode::Trunc, op.operands[0], I32), folder.cast(Opcode::Trunc, op.operands[1], I32)});
  return compares ? narrow : folder.cast(Opcode::SExt, narrow, I64);
}

Folded foldOrderedOperands(const analysis::Facts& facts, const Op& op) {
  for (const int side : {0, 1})
    if (facts.range(op.operands[side]).high <= facts.range(op.operands[1 - side]).low)
      return op.operands[op.code == Opcode::SMin ? side : 1 - side];
  return op.operands[0] == op.operands[1] ? Folded(op.operands[0]) : std::nullopt;
}

} // namespace

Folded foldIndex(Folder& folder, const Op& op) {
  if (op.operands.empty()) return std::nullopt;
  for (const auto rule : {foldPolynomial, preferSigned, foldWideArithmetic})
    if (const Folded folded = rule(folder, op)) return folded;
  switch (op.code) {
  case Opcode::SDiv:
  case Opcode::SRem:
  case Opcode::AShr:
  case Opcode::And: return foldDivision(folder, op);
  case Opcode::Trunc: return foldTruncation(folder, op);
  case Opcode::SMin:
  case Opcode::SMax: return foldOrderedOperands(folder.facts(), op);
  default: return std::nullopt;
  }
}

} // namespace tilescope::rewrite
