#include "core/analysis/prover.h"

#include "core/analysis/launch_values.h"

#include <algorithm>
#include <numeric>

namespace tilescope::analysis {
namespace {

using namespace simt;
using Kind = LaunchExpr::Kind;

constexpr int maxDepth = 4;
constexpr int maxSteps = 200;
/// Stands for "no bound". The product of two still fits a Wide.
constexpr Wide huge = Wide{1} << 62;

Polynomial number(int64_t value) { return Polynomial(ScalarType::I64, value); }

} // namespace

Prover::Prover(const Kernel& kernel, const Facts& facts, std::function<bool(ValueId)> differs)
    : kernel_(kernel), facts_(facts), differs_(std::move(differs)) {
  for (const LaunchCondition& assumed : kernel.assumptions) {
    const auto isTypeLimit = [](const LaunchExpr& side) {
      return side.isConstant() && (side.value >= INT32_MAX || side.value <= INT32_MIN);
    };
    if (!isTypeLimit(assumed.low) && !isTypeLimit(assumed.high)) addGiven(formOf(assumed.high - assumed.low));
  }
}

Polynomial Prover::addAtom(Atom atom) {
  atoms_.push_back(std::move(atom));
  return Polynomial::atom(ScalarType::I64, static_cast<ValueId>(atoms_.size() - 1));
}

Polynomial Prover::formOf(const Polynomial& polynomial, int point) {
  Polynomial form = number(0);
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    Polynomial term = number(coefficient);
    for (const ValueId atom : monomial) term = term * atomOf(atom, point);
    form = form + term;
  }
  return form;
}

Polynomial Prover::formOf(const LaunchExpr& extent) {
  if (extent.isConstant()) return number(extent.value);
  const auto side = [&](size_t at) { return formOf(extent.operands[at]); };
  if (extent.kind == Kind::Add) return side(0) + side(1);
  if (extent.kind == Kind::Subtract) return side(0) - side(1);
  if (extent.kind == Kind::Multiply) return side(0) * side(1);
  if (const auto known = std::ranges::find(atoms_, std::optional(extent), &Atom::expr); known != atoms_.end())
    return Polynomial::atom(ScalarType::I64, static_cast<ValueId>(known - atoms_.begin()));

  const Polynomial self = addAtom({.expr = extent, .range = {extent.isPositive() ? 1 : -huge, huge}});
  if (extent.kind == Kind::Min || extent.kind == Kind::Max)
    for (const size_t at : {0, 1}) addGiven(extent.kind == Kind::Min ? side(at) - self : self - side(at));
  if (extent.kind == Kind::FloorDiv || extent.kind == Kind::CeilDiv) {
    const Polynomial lost = (side(0) - self * side(1)) * number(extent.kind == Kind::FloorDiv ? 1 : -1);
    addGiven(lost);
    addGiven(side(1) - number(1) - lost);
  }
  return self;
}

Polynomial Prover::atomOf(ValueId value, int point) {
  if (!differs_ || !differs_(value)) point = 0;
  const auto known =
      std::ranges::find_if(atoms_, [&](const Atom& atom) { return atom.value == value && atom.point == point; });
  if (known != atoms_.end()) return Polynomial::atom(ScalarType::I64, static_cast<ValueId>(known - atoms_.begin()));
  if (const auto onHost = launchValueOf(kernel_, facts_, value); onHost && areAssumed(kernel_, onHost->conditions))
    return formOf(onHost->expr);

  const Polynomial self = addAtom({.value = value, .point = point, .range = facts_.range(value)});
  if (facts_.isDefinedBy(value, Opcode::Index))
    addGiven(formOf(kernel_.axes[facts_.definition(value).target].extent) - number(1) - self);
  const Op& op = facts_.definition(value);
  if (op.code == Opcode::SDiv && facts_.constant(op.operands[1]) && facts_.range(op.operands[1]).low > 0 &&
      facts_.range(op.operands[0]).isNonNegative() && facts_.isExact(op.operands[0])) {
    const Polynomial remainder = formOf(op.operands[0], point) - self * formOf(op.operands[1]);
    addGiven(remainder);
    addGiven(formOf(op.operands[1]) - number(1) - remainder);
  }
  return self;
}

/// What one given shows of an atom may let an earlier one show more of another.
void Prover::addGiven(const Polynomial& nonNegative) {
  givens_.push_back(nonNegative);
  for (bool again = narrowBy(nonNegative); again;)
    again = std::ranges::count_if(givens_, [&](const Polynomial& given) { return narrowBy(given); }) > 0;
}

bool Prover::narrowBy(const Polynomial& nonNegative) {
  bool hasShownSign = false;
  for (const ValueId atom : nonNegative.atoms()) {
    const auto parts = nonNegative.linearIn(atom);
    const int64_t sign = parts ? parts->first.asConstant().value_or(0) : 0;
    if (sign != 1 && sign != -1) continue;
    Wide most = 0;
    for (const auto& [monomial, coefficient] : parts->second.terms()) most += rangeOf(monomial, coefficient).high;
    Range& range = atoms_[atom].range;
    if (most >= huge / 2) continue;
    hasShownSign |= sign == 1 && range.low < 0 && most <= 0;
    if (sign == 1)
      range.low = std::max(range.low, -most);
    else
      range.high = std::min(range.high, most);
  }
  return hasShownSign;
}

std::optional<Polynomial> Prover::marginOf(ValueId comparison, int point, bool holds) {
  const Op& op = facts_.definition(comparison);
  if (!simt::ordersSigned(op.code)) return std::nullopt;
  const bool isLess = (op.code == Opcode::SLt || op.code == Opcode::SLe) == holds;
  const bool isStrict = (op.code == Opcode::SLt || op.code == Opcode::SGt) == holds;
  return formOf(op.operands[isLess ? 1 : 0], point) - formOf(op.operands[isLess ? 0 : 1], point) -
         number(isStrict ? 1 : 0);
}

void Prover::assume(ValueId condition, int point, bool holds) {
  for (const ValueId part : holds ? facts_.conjuncts(condition) : std::vector{condition}) {
    const std::vector<ValueId>& operands = facts_.definition(part).operands;
    const auto margin = marginOf(part, point, holds);
    if (margin && facts_.isExact(operands[0]) && facts_.isExact(operands[1])) addGiven(*margin);
  }
}

bool Prover::shows(ValueId condition) {
  return std::ranges::all_of(facts_.conjuncts(condition), [&](ValueId part) {
    const auto margin = marginOf(part, 0, true);
    return margin && showsAtLeast(*margin, 0);
  });
}

bool Prover::refutes(ValueId comparison) {
  const auto margin = marginOf(comparison, 0, false);
  const auto isExact = [&](ValueId operand) { return facts_.isExact(operand); };
  return margin && std::ranges::all_of(facts_.definition(comparison).operands, isExact) &&
         std::ranges::count(givens_, *margin) > 0;
}

bool Prover::showsAtLeast(const Polynomial& form, int64_t least) {
  for (const bool isNarrow : {true, false}) {
    isNarrow_ = isNarrow;
    stepsLeft_ = maxSteps;
    for (int depth = 0; depth <= maxDepth; ++depth)
      if (search(form - number(least), depth)) return true;
  }
  return false;
}

bool Prover::showsNonZero(const Polynomial& form) {
  int64_t step = 0;
  for (const auto& [monomial, coefficient] : form.terms())
    if (!monomial.empty()) step = std::gcd(step, coefficient);
  if (step != 0 && form.constantTerm() % step != 0) return true;
  return showsAtLeast(form, 1) || showsAtLeast(number(0) - form, 1);
}

Range Prover::rangeOf(const Polynomial::Monomial& monomial, int64_t coefficient) const {
  const auto limited = [](const Range& range) {
    return Range{std::clamp(range.low, -huge, huge), std::clamp(range.high, -huge, huge)};
  };
  Range product = limited({coefficient, coefficient});
  for (const ValueId atom : monomial) product = limited(product * limited(atoms_[atom].range));
  return product;
}

/// Cancels a term that may be negative with a multiple of a given, until the ranges show the rest not to be.
bool Prover::search(const Polynomial& goal, int depth) {
  Wide least = 0;
  bool isBounded = true;
  for (const auto& [monomial, coefficient] : goal.terms()) {
    const Wide low = rangeOf(monomial, coefficient).low;
    isBounded &= low > -huge;
    least += low;
  }
  if (isBounded && least >= 0) return true;
  if (depth == 0) return false;
  const auto lowOf = [&](const auto& term) { return term.first.empty() ? huge : rangeOf(term.first, term.second).low; };
  const Polynomial::Monomial& worst = std::ranges::min_element(goal.terms(), {}, lowOf)->first;
  for (const auto& [monomial, coefficient] : goal.terms()) {
    if (isNarrow_ && monomial != worst) continue;
    if (monomial.empty() || (rangeOf(monomial, coefficient).low >= 0 && goal.constantTerm() >= 0)) continue;
    for (const Polynomial& given : givens_)
      for (const auto& [part, factor] : given.terms()) {
        // A half is cancelled in twice the goal.
        const int64_t scale = coefficient % factor == 0 ? 1 : 2;
        if (part.empty() || coefficient * scale % factor != 0 || !std::ranges::includes(monomial, part)) continue;
        Polynomial::Monomial others;
        std::ranges::set_difference(monomial, part, std::back_inserter(others));
        if (rangeOf(others, coefficient * scale / factor).low < 0) continue;
        if (--stepsLeft_ < 0) return false;
        Polynomial multiple = number(0);
        multiple.add(others, coefficient * scale / factor);
        if (search(goal * number(scale) - multiple * given, depth - 1)) return true;
      }
  }
  return false;
}

} // namespace tilescope::analysis
