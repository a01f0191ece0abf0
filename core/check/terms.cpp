#include "core/check/terms.h"

#include "core/sim/simt/thread_arithmetic.h"
#include "core/simt/typing.h"

#include <algorithm>

namespace tilescope::check {
namespace {

using analysis::Range;
using analysis::Wide;
using simt::Op;
using simt::Opcode;
using simt::ValueId;

constexpr Wide endless = Wide{1} << 80;

Range wholeRangeOf(ScalarType type) { return isInteger(type) ? Range::of(type) : Range{}; }

/// Narrows `a - b` to `allowed`. Adding a constant is taken not to wrap, as holds for signed integers.
bool narrow(ScalarType type, bool isUnsigned, Term a, Term b, Range allowed, Assumptions& assumed) {
  if (isUnsigned && ((a.base != 0 && a.offset != 0) || (b.base != 0 && b.offset != 0))) return true;
  const auto offsetOf = [&](const Term& term) {
    return isUnsigned || type == ScalarType::I1 ? Wide{term.offset} : Wide{signExtend(type, term.offset)};
  };
  const Wide shift = offsetOf(a) - offsetOf(b);
  allowed = allowed - Range{shift, shift};
  if (a.base < b.base) {
    std::swap(a, b);
    allowed = Range{} - allowed;
  }
  Range& known = assumed.try_emplace({a.base, b.base, isUnsigned}, allowed).first->second;
  known = {std::max(known.low, allowed.low), std::min(known.high, allowed.high)};
  return known.low <= known.high;
}

/// What `a - b` lies in if a comparison of integers has that truth.
Range differenceIf(Opcode code, bool truth) {
  using enum Opcode;
  if (code == Eq || code == Ne) return truth == (code == Eq) ? Range{} : Range{-endless, endless};
  const bool isLess = (code == SLt || code == ULt || code == SLe || code == ULe) == truth;
  const Wide least = (code == SLt || code == ULt || code == SGt || code == UGt) == truth ? 1 : 0;
  return isLess ? Range{-endless, -least} : Range{least, endless};
}

} // namespace

Term Terms::unknown(ValueId value) { return {++bases_, 0, wholeRangeOf(kernel_.typeOf(value))}; }

Term Terms::constant(ValueId value, uint64_t bits) const {
  const ScalarType type = kernel_.typeOf(value);
  bits = truncateBits(type, bits);
  const Wide number = type == ScalarType::I1 || isFloat(type) ? Wide{bits} : Wide{signExtend(type, bits)};
  return {0, bits, {number, number}};
}

Term Terms::numbered(const Op& op, const std::vector<Term>& operands, const Range& range) {
  const ScalarType type = kernel_.typeOf(op.result());
  std::vector<uint64_t> key{static_cast<uint64_t>(op.code), static_cast<uint64_t>(type),
                            static_cast<uint64_t>(op.target)};
  for (const Term& operand : operands) key.insert(key.end(), {static_cast<uint64_t>(operand.base), operand.offset});
  const auto [known, isNew] = numbers_.try_emplace(std::move(key), bases_ + 1);
  bases_ += isNew ? 1 : 0;
  if (isNew && type == ScalarType::I1) conditions_[bases_] = {&op, operands};
  return {known->second, 0, range};
}

Term Terms::ofLeaf(const Op& op) {
  const int threadDimension = op.code == Opcode::Index ? op.target - simt::threadAxis(0) : -1;
  if (op.code == Opcode::Const) return constant(op.result(), op.bits);
  if (op.code == Opcode::BlockDim) return constant(op.result(), block_.at(op.target));
  if (threadDimension >= 0 && thread_) return constant(op.result(), thread_->at(threadDimension));
  if (threadDimension >= 0) return numbered(op, {}, {0, block_.at(threadDimension) - 1});
  if (op.code == Opcode::Index) return numbered(op, {}, {0, INT32_MAX - 1});
  return numbered(op, {}, op.code == Opcode::GridDim ? Range{1, INT32_MAX} : wholeRangeOf(kernel_.typeOf(op.result())));
}

Term Terms::of(const Op& op, const std::vector<Term>& operands) {
  if (operands.empty()) return ofLeaf(op);
  const Term &a = operands.front(), &b = operands.back();
  if (op.code == Opcode::Select && (a.base == 0 || operands[1].isSameAs(b))) return a.offset != 0 ? operands[1] : b;
  const auto computed = [&](uint64_t first, uint64_t second, uint64_t third) {
    const sim::Register value =
        sim::compute(sim::instructionFor(kernel_, op), {first}, {second}, {third}, sim::undefinedAt(0));
    return value.taint == 0 ? constant(op.result(), value.bits) : unknown(op.result());
  };
  if (std::ranges::all_of(operands, [](const Term& term) { return term.base == 0; }))
    return computed(a.offset, operands[operands.size() / 2].offset, b.offset);
  const ScalarType type = kernel_.typeOf(op.result());
  if (isFloat(type) || isFloat(kernel_.typeOf(op.operands.front()))) return numbered(op, operands, wholeRangeOf(type));
  if ((simt::isComparison(op.code) || op.code == Opcode::Sub) && a.isSameAs(b)) return computed(0, 0, 0);
  return ofIntegers(op, operands);
}

Term Terms::ofIntegers(const Op& op, const std::vector<Term>& operands) {
  std::vector<Range> ranges(operands.size());
  std::ranges::transform(operands, ranges.begin(), &Term::range);
  const Range range = analysis::rangeOfResult(kernel_, op, ranges);
  if (range.low == range.high) return constant(op.result(), static_cast<uint64_t>(range.low));
  const Term &a = operands.front(), &b = operands.back();
  const ScalarType type = kernel_.typeOf(op.result());
  if (op.code == Opcode::Add && (a.base == 0 || b.base == 0))
    return {a.base + b.base, truncateBits(type, a.offset + b.offset), range};
  if (op.code == Opcode::Sub && b.base == 0) return {a.base, truncateBits(type, a.offset - b.offset), range};
  return numbered(op, operands, range);
}

bool Terms::assume(const Term& condition, bool truth, Assumptions& assumed) const {
  if (condition.base == 0) return (condition.offset != 0) == truth;
  if (!narrow(ScalarType::I1, false, condition, {}, truth ? Range{1, 1} : Range{}, assumed)) return false;
  const auto found = conditions_.find(condition.base);
  if (found == conditions_.end()) return true;
  const auto& [op, operands] = found->second;
  if (op->code == Opcode::Not) return assume(operands[0], !truth, assumed);
  if (op->code == (truth ? Opcode::And : Opcode::Or))
    return assume(operands[0], truth, assumed) && assume(operands[1], truth, assumed);
  if (!simt::comparesIntegers(op->code)) return true;
  return narrow(kernel_.typeOf(op->operands[0]), simt::has(op->code, simt::trait::Unsigned), operands[0], operands[1],
                differenceIf(op->code, truth), assumed);
}

} // namespace tilescope::check
