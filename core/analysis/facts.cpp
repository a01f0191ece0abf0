#include "core/analysis/facts.h"

#include "core/analysis/launch_values.h"

#include <algorithm>
#include <limits>
#include <set>

namespace tilescope::analysis {
namespace {

using simt::Op;
using simt::Opcode;
using simt::ValueId;

constexpr Wide largestInt = std::numeric_limits<int32_t>::max();
constexpr size_t maxTerms = 12;
constexpr size_t maxDegree = 4;
constexpr size_t quotientsSearched = 16;

bool isSmall(const Polynomial& polynomial) {
  return polynomial.terms().size() <= maxTerms &&
         std::ranges::all_of(polynomial.terms(), [](const auto& term) { return term.first.size() <= maxDegree; });
}

} // namespace

Facts Facts::of(const simt::Kernel& kernel) { return of(kernel, kernel); }

Facts Facts::of(const simt::Kernel& kernel, const simt::Body& function) {
  Facts facts(kernel, function);
  facts.learn(function.region);
  return facts;
}

void Facts::learn(const simt::Region& region) {
  for (const Op& op : region.ops) {
    for (const simt::Region& nested : op.regions) {
      const size_t scope = enter(op);
      learn(nested);
      leave(scope);
    }
    learn(op);
  }
}

Facts::Entry& Facts::entryToFill(ValueId value) {
  if (value >= std::ssize(entries_)) entries_.resize(body_->values.size());
  return entries_[value];
}

size_t Facts::enter(const Op& owner) {
  if (owner.code == Opcode::For) {
    const Wide first = range(owner.operands[0]).low;
    const Range counter{first, std::max(first, range(owner.operands[1]).high - 1)};
    entryToFill(owner.regions.front().arguments.front()).range = counter;
  }
  return quotients_.size();
}

void Facts::learn(const Op& op) {
  for (const ValueId result : op.results) {
    Entry learned;
    learned.definition = {.code = op.code,
                          .operands = op.operands,
                          .results = op.results,
                          .bits = op.bits,
                          .target = op.target,
                          .combiner = op.combiner,
                          .axes = op.axes,
                          .noSignedWrap = op.noSignedWrap,
                          .isVolatile = op.isVolatile,
                          .isUnfused = op.isUnfused};
    if (simt::isPure(op.code) && !simt::crossesLanes(op.code) && isInteger(body_->typeOf(result))) {
      std::vector<Range> operands(op.operands.size());
      std::ranges::transform(op.operands, operands.begin(), [&](ValueId operand) { return range(operand); });
      learned.range = operands.empty() ? rangeOfLeaf(op) : rangeOfResult(*body_, op, operands);
      learned.polynomial = polynomialOf(op);
      learned.isSize = op.code != Opcode::Index &&
                       std::ranges::all_of(op.operands, [&](ValueId operand) { return entry(operand).isSize; });
    }
    entryToFill(result) = std::move(learned);
    if (entry(result).isSize && op.code != Opcode::Const) narrowByAssumptions(result);
  }
  if (op.code == Opcode::SDiv || op.code == Opcode::UDiv) quotients_.push_back(op.result());
}

void Facts::narrowByAssumptions(ValueId size) {
  const std::vector<LaunchCondition>& assumed = kernel_->assumptions;
  const auto givesSign = [](const LaunchCondition& condition) { return condition.low.is(0) || condition.low.is(1); };
  const auto onHost = std::ranges::any_of(assumed, givesSign) ? launchValueOf(*kernel_, *this, size) : std::nullopt;
  if (!onHost || !areAssumed(*kernel_, onHost->conditions)) return;
  Range& known = *entries_[size].range;
  for (const LaunchCondition& condition : assumed)
    if (givesSign(condition) && condition.high == onHost->expr && condition.low.value <= known.high)
      known.low = std::max<Wide>(known.low, condition.low.value);
}

Wide Facts::largestGrid(int dimension) const {
  constexpr Wide largestGridBeyondX = 65535;
  if (dimension > 0) return largestGridBeyondX;
  for (const auto& [low, high, message] : kernel_->assumptions)
    if (high.is(INT32_MAX) && low.kind == LaunchExpr::Kind::Multiply && low.operands[1].isConstant() &&
        low.operands[1].value > 0 && low.operands[0] == LaunchExpr::leaf(LaunchExpr::Kind::Grid, 0))
      return largestInt / low.operands[1].value;
  return largestInt;
}

Wide Facts::mostOf(const LaunchExpr& extent) const {
  using Kind = LaunchExpr::Kind;
  const auto side = [&](size_t at) { return mostOf(extent.operands[at]); };
  if (extent.isConstant()) return std::clamp<Wide>(extent.value, 1, largestInt);
  if (extent.kind == Kind::Grid) return largestGrid(static_cast<int>(extent.value));
  if (extent.kind == Kind::Min) return std::min(side(0), side(1));
  return extent.kind == Kind::Multiply && extent.operands[1].isPositive() ? std::min(side(0) * side(1), largestInt)
                                                                          : largestInt;
}

Range Facts::rangeOfLeaf(const Op& op) const {
  switch (op.code) {
  case Opcode::GridDim: return {1, largestGrid(op.target)};
  case Opcode::BlockDim: return {1, maxBlockThreads};
  case Opcode::Index: {
    const simt::Axis& axis = kernel_->axes[op.target];
    // Were the index taken for the constant 0, what runs along an axis with no points would run once.
    if (!axis.extent.isPositive() && mostOf(axis.extent) == 1) return {0, 1};
    if (axis.extent.isConstant()) return {0, axis.extent.value - 1};
    if (axis.kind == simt::Axis::Kind::Thread) return {0, maxBlockThreads - 1};
    return {0, (axis.kind == simt::Axis::Kind::Block ? largestGrid(axis.dimension) : mostOf(axis.extent)) - 1};
  }
  default: return rangeOfResult(*body_, op, {});
  }
}

std::optional<uint64_t> Facts::constant(ValueId value) const {
  return isDefinedBy(value, Opcode::Const) ? std::optional(definition(value).bits) : std::nullopt;
}

Range Facts::range(ValueId value) const { return entry(value).range.value_or(Range::of(body_->typeOf(value))); }

Polynomial Facts::polynomial(ValueId value) const {
  const auto& known = entry(value).polynomial;
  return known ? *known : Polynomial::atom(body_->typeOf(value), value);
}

std::optional<Polynomial> Facts::polynomialOf(const Op& op) const {
  const ScalarType type = body_->typeOf(op.result());
  const auto operand = [&](size_t at) { return polynomial(op.operands[at]); };
  std::optional<Polynomial> result;
  switch (op.code) {
  case Opcode::Const: return Polynomial(type, signExtend(type, op.bits));
  case Opcode::Add: result = operand(0) + operand(1); break;
  case Opcode::Sub: result = operand(0) - operand(1); break;
  case Opcode::Mul: result = operand(0) * operand(1); break;
  case Opcode::Neg: result = Polynomial(type) - operand(0); break;
  case Opcode::Shl:
    if (const auto amount = constant(op.operands[1]); amount && *amount < static_cast<uint64_t>(bitWidth(type)))
      result = operand(0) * Polynomial(type, static_cast<int64_t>(uint64_t{1} << *amount));
    break;
  case Opcode::SRem:
  case Opcode::URem:
    for (size_t back = 1; back <= std::min(quotients_.size(), quotientsSearched); ++back) {
      const Op& quotient = definition(quotients_[quotients_.size() - back]);
      if (quotient.operands == op.operands && (quotient.code == Opcode::SDiv) == (op.code == Opcode::SRem))
        result = operand(0) - operand(1) * polynomial(quotient.result());
    }
    break;
  default: break;
  }
  return result && isSmall(*result) ? result : std::nullopt;
}

std::optional<Range> Facts::exactRange(const Polynomial& polynomial) const {
  const Range whole = Range::of(polynomial.type());
  Range sum;
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    Range product{coefficient, coefficient};
    for (const ValueId atom : monomial) {
      product = product * range(atom);
      if (!product.within(whole)) return std::nullopt;
    }
    sum = sum + product;
  }
  return sum.within(whole) ? std::optional(sum) : std::nullopt;
}

bool Facts::isExact(ValueId value) const {
  const Op& op = definition(value);
  return exactRange(polynomial(value)) ||
         (op.noSignedWrap && std::ranges::all_of(op.operands, [&](ValueId operand) { return isExact(operand); }));
}

std::vector<ValueId> Facts::conjuncts(ValueId condition) const {
  std::vector<ValueId> found;
  std::set<ValueId> seen;
  std::vector<ValueId> pending{condition};
  while (!pending.empty()) {
    const ValueId value = pending.back();
    pending.pop_back();
    if (!seen.insert(value).second || isConstant(value, 1)) continue;
    if (isDefinedBy(value, Opcode::And))
      pending.insert(pending.end(), definition(value).operands.rbegin(), definition(value).operands.rend());
    else
      found.push_back(value);
  }
  return found;
}

bool Facts::implies(ValueId stronger, ValueId weaker) const {
  const std::vector<ValueId> known = conjuncts(stronger);
  return std::ranges::all_of(conjuncts(weaker), [&](ValueId part) { return std::ranges::count(known, part) > 0; });
}

bool Facts::isComputedFrom(ValueId value, ValueId source) const {
  std::set<ValueId> seen;
  std::vector<ValueId> pending{value};
  while (!pending.empty()) {
    const ValueId next = pending.back();
    pending.pop_back();
    if (next == source) return true;
    if (seen.insert(next).second)
      pending.insert(pending.end(), definition(next).operands.begin(), definition(next).operands.end());
  }
  return false;
}

} // namespace tilescope::analysis
