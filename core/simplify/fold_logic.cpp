#include "core/rewrite/folder.h"

#include "core/rewrite/rewrite.h"

#include <algorithm>

namespace tilescope::rewrite {
namespace {

using namespace simt;
using Folded = std::optional<ValueId>;

Folded foldNot(Folder& folder, ValueId operand) {
  const Op inner = folder.facts().definition(operand);
  if (inner.code == Opcode::Not) return inner.operands[0];
  if (const Opcode opposite = oppositeOf(inner.code); opposite != Opcode::Not)
    return folder.apply(opposite, inner.operands);
  if (inner.code == Opcode::Or && folder.typeOf(operand) == ScalarType::I1)
    return folder.apply(
        Opcode::And, {folder.apply(Opcode::Not, {inner.operands[0]}), folder.apply(Opcode::Not, {inner.operands[1]})});
  return std::nullopt;
}

Folded foldBitwise(Folder& folder, const Op& op) {
  const analysis::Facts& facts = folder.facts();
  const ScalarType type = folder.typeOf(op.result());
  const uint64_t ones = truncateBits(type, ~uint64_t{0});
  for (const int side : {0, 1}) {
    const ValueId value = op.operands[side];
    const ValueId other = op.operands[1 - side];
    if (facts.isConstant(other, 0)) return op.code == Opcode::And ? other : value;
    if (facts.isConstant(other, ones))
      return op.code == Opcode::Xor ? folder.apply(Opcode::Not, {value}) : op.code == Opcode::And ? value : other;
    if (value == other) return op.code == Opcode::Xor ? folder.constant(type, 0) : value;
    const Op& inner = facts.definition(value);
    if (op.code != Opcode::Xor && inner.code == op.code && std::ranges::count(inner.operands, other) > 0) return value;
  }
  return std::nullopt;
}

/// `a < b ? a : b` and its kin, on integers.
Folded foldMinMax(Folder& folder, const Op& comparison, ValueId chosen, ValueId otherwise) {
  if (!ordersIntegers(comparison.code)) return std::nullopt;
  const bool inOrder = comparison.operands == std::vector{chosen, otherwise};
  if (!inOrder && comparison.operands != std::vector{otherwise, chosen}) return std::nullopt;
  const bool isSigned = ordersSigned(comparison.code);
  const bool isLess = has(comparison.code, trait::Less);
  const Opcode least = isSigned ? Opcode::SMin : Opcode::UMin;
  const Opcode greatest = isSigned ? Opcode::SMax : Opcode::UMax;
  return folder.apply(isLess == inOrder ? least : greatest, comparison.operands);
}

Folded foldSelect(Folder& folder, ValueId condition, ValueId chosen, ValueId otherwise) {
  const analysis::Facts& facts = folder.facts();
  if (const auto known = facts.constant(condition)) return *known != 0 ? chosen : otherwise;
  if (chosen == otherwise) return chosen;
  const Op test = facts.definition(condition);
  if (test.code == Opcode::Not) return folder.apply(Opcode::Select, {test.operands[0], otherwise, chosen});
  if (folder.typeOf(chosen) == ScalarType::I1) {
    if (facts.isConstant(otherwise, 0)) return folder.apply(Opcode::And, {condition, chosen});
    if (facts.isConstant(chosen, 1)) return folder.apply(Opcode::Or, {condition, otherwise});
    if (facts.isConstant(chosen, 0))
      return folder.apply(Opcode::And, {folder.apply(Opcode::Not, {condition}), otherwise});
    if (facts.isConstant(otherwise, 1))
      return folder.apply(Opcode::Or, {folder.apply(Opcode::Not, {condition}), chosen});
  }
  const Op first = facts.definition(chosen);
  // A load gives zero where its predicate is false, and so does a conversion of it.
  const Op& source = info(first.code).signature == Signature::Cast ? facts.definition(first.operands[0]) : first;
  if (source.code == Opcode::Load && facts.isConstant(otherwise, 0) && facts.implies(source.predicate(), condition))
    return chosen;
  if (first.code == Opcode::Select && first.operands[0] == condition)
    return folder.apply(Opcode::Select, {condition, first.operands[1], otherwise});
  const Op second = facts.definition(otherwise);
  if (second.code == Opcode::Select && second.operands[0] == condition)
    return folder.apply(Opcode::Select, {condition, chosen, second.operands[2]});
  return foldMinMax(folder, test, chosen, otherwise);
}

Folded boolBeforeWidening(const Folder& folder, ValueId value) {
  const Op& widened = folder.facts().definition(value);
  const bool isBool = widened.code == Opcode::ZExt && folder.typeOf(widened.operands[0]) == ScalarType::I1;
  return isBool ? Folded(widened.operands[0]) : std::nullopt;
}

/// A bool that C widened, compared with zero or with another.
Folded foldTruthTest(Folder& folder, const Op& op) {
  const Folded left = boolBeforeWidening(folder, op.operands[0]);
  const Folded right = boolBeforeWidening(folder, op.operands[1]);
  if (!left || (!right && !folder.facts().isConstant(op.operands[1], 0))) return std::nullopt;
  const ValueId differs = right ? folder.apply(Opcode::Xor, {*left, *right}) : *left;
  return op.code == Opcode::Ne ? differs : folder.apply(Opcode::Not, {differs});
}

Folded foldConversion(Folder& folder, const Op& op) {
  const Op inner = folder.facts().definition(op.operands[0]);
  if (inner.code != op.code) return std::nullopt;
  const ScalarType to = folder.typeOf(op.result());
  if (op.code != Opcode::FConvert) return folder.cast(op.code, inner.operands[0], to);
  const ScalarTypeInfo& from = info(folder.typeOf(inner.operands[0]));
  const ScalarTypeInfo& through = info(folder.typeOf(op.operands[0]));
  const bool isExact = through.exponentBits >= from.exponentBits && through.fractionBits >= from.fractionBits;
  return isExact && from.type == to && from.bits > 8 ? Folded(inner.operands[0]) : std::nullopt;
}

/// One half of a word that was put together with shifts and masks: a value, or -1 for zero.
Folded halfOf(const Folder& folder, ValueId word, ScalarType half, bool isHigh) {
  const analysis::Facts& facts = folder.facts();
  const Op& op = facts.definition(word);
  const int width = bitWidth(half);
  if (op.code == Opcode::ZExt && folder.typeOf(op.operands[0]) == half) return isHigh ? -1 : op.operands[0];
  if (op.code == Opcode::Shl && facts.isConstant(op.operands[1], width))
    return isHigh ? halfOf(folder, op.operands[0], half, false) : -1;
  if (op.code == Opcode::And && facts.constant(op.operands[1])) {
    const uint64_t mask = truncateBits(half, *facts.constant(op.operands[1]) >> (isHigh ? width : 0));
    if (mask == 0) return -1;
    return mask == truncateBits(half, ~uint64_t{0}) ? halfOf(folder, op.operands[0], half, isHigh) : std::nullopt;
  }
  if (op.code != Opcode::Or) return std::nullopt;
  const Folded left = halfOf(folder, op.operands[0], half, isHigh);
  const Folded right = left ? halfOf(folder, op.operands[1], half, isHigh) : std::nullopt;
  return left == -1 ? right : right == -1 ? left : std::nullopt;
}

Folded foldUnpacking(Folder& folder, const Op& op) {
  const ScalarType half = folder.typeOf(op.result());
  if (bitWidth(folder.typeOf(op.operands[0])) != 2 * bitWidth(half)) return std::nullopt;
  const Op& shift = folder.facts().definition(op.operands[0]);
  const bool isHigh = (shift.code == Opcode::LShr || shift.code == Opcode::AShr) &&
                      folder.facts().isConstant(shift.operands[1], bitWidth(half));
  const Folded found = halfOf(folder, isHigh ? shift.operands[0] : op.operands[0], half, isHigh);
  return found == -1 ? folder.constant(half, 0) : found;
}

} // namespace

Folded foldLogic(Folder& folder, const Op& op) {
  switch (op.code) {
  case Opcode::Not: return foldNot(folder, op.operands[0]);
  case Opcode::And:
  case Opcode::Or:
  case Opcode::Xor: return foldBitwise(folder, op);
  case Opcode::Select: return foldSelect(folder, op.operands[0], op.operands[1], op.operands[2]);
  case Opcode::Eq:
  case Opcode::Ne: return foldTruthTest(folder, op);
  case Opcode::Trunc: return foldUnpacking(folder, op);
  case Opcode::SExt:
  case Opcode::ZExt:
  case Opcode::Bitcast:
  case Opcode::FConvert: return foldConversion(folder, op);
  default: return std::nullopt;
  }
}

} // namespace tilescope::rewrite
