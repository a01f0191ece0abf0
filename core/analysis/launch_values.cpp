#include "core/analysis/launch_values.h"

#include <algorithm>
#include <limits>

namespace tilescope::analysis {
namespace {

using namespace simt;
using Kind = LaunchExpr::Kind;

/// Larger expressions would not read well in a launcher.
constexpr int maxNodes = 40;

bool isAmong(const LaunchCondition& condition, const std::vector<LaunchCondition>& others) {
  return std::ranges::any_of(others, [&](const LaunchCondition& other) {
    const bool isStronger =
        other.low.isConstant() && condition.low.isConstant() && other.low.value >= condition.low.value;
    return (other.low == condition.low || isStronger) && other.high == condition.high;
  });
}

class Translator {
public:
  Translator(const Kernel& kernel, const Facts& facts) : kernel_(kernel), facts_(facts) {}

  std::optional<LaunchValue> finish(std::optional<LaunchExpr> expr) {
    return expr ? std::optional(LaunchValue{std::move(*expr), std::move(conditions_)}) : std::nullopt;
  }

  std::optional<LaunchExpr> exact(ValueId value, bool asUnsigned) {
    const ScalarType type = kernel_.typeOf(value);
    const auto term = translate(value);
    if (!term) return std::nullopt;
    Range wanted = Range::of(type);
    if (asUnsigned) wanted = {0, 2 * wanted.high + 1};
    // A count of 2^63 or more is no size, and would not fit a LaunchExpr.
    const auto highest = static_cast<int64_t>(std::min<Wide>(wanted.high, std::numeric_limits<int64_t>::max()));
    const std::string name = nameOf(value);
    if (term->range.low < wanted.low)
      conditions_.push_back({LaunchExpr::constant(static_cast<int64_t>(wanted.low)), term->expr,
                             name + (asUnsigned ? " must not be negative" : " must not overflow its type")});
    if (term->range.high > wanted.high)
      conditions_.push_back({term->expr, LaunchExpr::constant(highest), name + " must not overflow its type"});
    return term->expr;
  }

  std::optional<LaunchExpr> congruent(ValueId value) {
    const auto term = translate(value);
    return term ? std::optional(term->expr) : std::nullopt;
  }

private:
  /// Equal to its value up to multiples of 2^width.
  struct Term {
    LaunchExpr expr;
    Range range;
  };

  std::optional<Term> translate(ValueId value) {
    const Op& op = facts_.definition(value);
    const ScalarType type = kernel_.typeOf(value);
    if (++nodes_ > maxNodes || !isInteger(type) || type == ScalarType::I1) return std::nullopt;
    switch (op.code) {
    case Opcode::Const: return Term{LaunchExpr::constant(signExtend(type, op.bits)), facts_.range(value)};
    case Opcode::GridDim: return Term{LaunchExpr::leaf(Kind::Grid, op.target), facts_.range(value)};
    case Opcode::Param: {
      Range range = Range::of(type);
      if (kernel_.parameters[op.target].isUnsigned) range = {0, 2 * range.high + 1};
      return Term{LaunchExpr::leaf(Kind::Parameter, op.target), range};
    }
    case Opcode::Trunc: return translate(op.operands[0]);
    case Opcode::SExt:
    case Opcode::ZExt: {
      const auto inner = exact(op.operands[0], op.code == Opcode::ZExt);
      return inner ? std::optional(Term{*inner, facts_.range(value)}) : std::nullopt;
    }
    case Opcode::Add: return arithmetic(op, Kind::Add);
    case Opcode::Sub: return arithmetic(op, Kind::Subtract);
    case Opcode::Mul: return arithmetic(op, Kind::Multiply);
    case Opcode::SDiv:
    case Opcode::UDiv:
    case Opcode::AShr:
    case Opcode::LShr: return quotient(op);
    case Opcode::SMin:
    case Opcode::SMax: {
      const auto left = exact(op.operands[0], false);
      const auto right = exact(op.operands[1], false);
      if (!left || !right) return std::nullopt;
      return Term{LaunchExpr::binary(op.code == Opcode::SMin ? Kind::Min : Kind::Max, *left, *right),
                  facts_.range(value)};
    }
    default: return std::nullopt;
    }
  }

  /// C rounds towards zero and Python down, which agree on sizes.
  std::optional<Term> quotient(const Op& op) {
    const bool shifts = op.code == Opcode::AShr || op.code == Opcode::LShr;
    const bool isUnsigned = op.code == Opcode::UDiv || op.code == Opcode::LShr;
    const auto dividend = exact(op.operands[0], isUnsigned);
    auto divisor = exact(op.operands[1], isUnsigned);
    if (!dividend || !divisor || (shifts && (!divisor->isConstant() || divisor->value < 0 || divisor->value > 30)))
      return std::nullopt;
    if (shifts) divisor = LaunchExpr::constant(int64_t{1} << divisor->value);
    if (divisor->isConstant() && divisor->value <= 0) return std::nullopt;
    const bool mayBeNegative = op.code == Opcode::SDiv && !facts_.range(op.operands[0]).isNonNegative();
    if (mayBeNegative && isSumOfSizes(*dividend))
      conditions_.push_back({LaunchExpr::constant(0), *dividend, nameOf(op.operands[0]) + " must not be negative"});
    if (!divisor->isPositive()) {
      conditions_.push_back({LaunchExpr::constant(1), *divisor, nameOf(op.operands[1]) + " must be positive"});
      divisor = LaunchExpr::binary(Kind::Max, *divisor, LaunchExpr::constant(1));
    }
    const Range whole = Range::of(kernel_.typeOf(op.result()));
    LaunchExpr rounded = LaunchExpr::binary(Kind::FloorDiv, *dividend, *divisor);
    // A difference of sizes, such as `n - 1`, is negative in valid launches too.
    if (mayBeNegative && !isSumOfSizes(*dividend))
      rounded = LaunchExpr::binary(Kind::Max, rounded,
                                   LaunchExpr::binary(Kind::Min, LaunchExpr::binary(Kind::CeilDiv, *dividend, *divisor),
                                                      LaunchExpr::constant(0)));
    return Term{rounded, isUnsigned ? Range{0, divisor->isConstant() ? (2 * whole.high + 1) / divisor->value
                                                                     : 2 * whole.high + 1}
                                    : whole};
  }

  std::string nameOf(ValueId value) const {
    return kernel_.values[value].name.empty() ? "a size" : kernel_.values[value].name;
  }

  /// A `size_t` leaves room for sums only if it is far below 2^64.
  std::optional<Term> asSize(std::optional<Term> term) {
    constexpr int64_t largestSize = int64_t{1} << 62;
    if (!term || term->expr.kind != Kind::Parameter || term->range.within(Range::of(ScalarType::I64))) return term;
    conditions_.push_back({term->expr, LaunchExpr::constant(largestSize),
                           kernel_.parameters[term->expr.value].name + " must be below 2**62"});
    return Term{term->expr, {0, largestSize}};
  }

  std::optional<Term> arithmetic(const Op& op, Kind kind) {
    const auto left = asSize(translate(op.operands[0]));
    const auto right = asSize(translate(op.operands[1]));
    const Range representable = Range::of(ScalarType::I64);
    if (!left || !right || !left->range.within(representable) || !right->range.within(representable))
      return std::nullopt;
    const Range range = kind == Kind::Add        ? left->range + right->range
                        : kind == Kind::Subtract ? left->range - right->range
                                                 : left->range * right->range;
    const Range whole = Range::of(kernel_.typeOf(op.result()));
    const bool cannotWrap = op.noSignedWrap && left->range.within(whole) && right->range.within(whole);
    return Term{LaunchExpr::binary(kind, left->expr, right->expr), cannotWrap ? whole : range};
  }

  const Kernel& kernel_;
  const Facts& facts_;
  std::vector<LaunchCondition> conditions_;
  int nodes_ = 0;
};

} // namespace

std::optional<LaunchValue> launchValueOf(const Kernel& kernel, const Facts& facts, ValueId value, bool asUnsigned) {
  Translator translator(kernel, facts);
  return translator.finish(translator.exact(value, asUnsigned));
}

std::optional<LaunchValue> launchValueOf(const Kernel& kernel, const Facts& facts, const Polynomial& polynomial) {
  Translator translator(kernel, facts);
  LaunchExpr sum = LaunchExpr::constant(0);
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    LaunchExpr product = LaunchExpr::constant(coefficient);
    for (const ValueId atom : monomial) {
      const auto factor = translator.congruent(atom);
      if (!factor) return std::nullopt;
      product = product * *factor;
    }
    sum = sum + product;
  }
  return translator.finish(sum);
}

std::set<int64_t> parametersOf(const LaunchExpr& expr) {
  if (expr.kind == Kind::Parameter) return {expr.value};
  std::set<int64_t> found;
  for (const LaunchExpr& operand : expr.operands) found.merge(parametersOf(operand));
  return found;
}

bool isSumOfSizes(const LaunchExpr& expr) {
  const auto constantTerm = [](const auto& self, const LaunchExpr& sum) -> std::optional<int64_t> {
    if (sum.isConstant()) return sum.value;
    if (sum.kind != Kind::Add && (sum.kind != Kind::Subtract || !sum.operands[1].isConstant()))
      return sum.isPositive() ? std::optional(1) : isSumOfSizes(sum) ? std::optional(0) : std::nullopt;
    const auto left = self(self, sum.operands[0]), right = self(self, sum.operands[1]);
    if (!left || !right || std::max(std::abs(*left), std::abs(*right)) > INT32_MAX) return std::nullopt;
    return sum.kind == Kind::Add ? *left + *right : *left - *right;
  };
  if (expr.kind == Kind::Max) return std::ranges::any_of(expr.operands, isSumOfSizes);
  if (expr.kind == Kind::Subtract && !expr.operands[1].isConstant()) return false;
  if (expr.isConstant() || expr.kind == Kind::Add || expr.kind == Kind::Subtract)
    return constantTerm(constantTerm, expr).value_or(-1) >= 0;
  return std::ranges::all_of(expr.operands, isSumOfSizes);
}

bool areAssumed(const Kernel& kernel, const std::vector<LaunchCondition>& conditions) {
  return std::ranges::all_of(conditions, [&](const LaunchCondition& one) { return isAmong(one, kernel.assumptions); });
}

void addConditions(std::vector<LaunchCondition>& into, const std::vector<LaunchCondition>& conditions) {
  for (const LaunchCondition& condition : conditions)
    if (!isAmong(condition, into)) into.push_back(condition);
}

} // namespace tilescope::analysis
