#include "core/sim/launch/size_expression.h"

#include "core/base/launch_expr.h"

#include <algorithm>
#include <charconv>
#include <fmt/core.h>

namespace tilescope::sim {
namespace {

using Kind = LaunchExpr::Kind;

constexpr int maxDepth = 100;

bool isDigit(char character) { return character >= '0' && character <= '9'; }

bool isWordCharacter(char character) {
  return isDigit(character) || character == '_' || (character >= 'a' && character <= 'z') ||
         (character >= 'A' && character <= 'Z') || static_cast<unsigned char>(character) >= 0x80;
}

/// A web page may have given no-break ones.
std::string withPlainSpaces(std::string text) {
  constexpr std::string_view noBreak = "\u00a0";
  for (size_t at = 0; (at = text.find(noBreak, at)) != std::string::npos;) text.replace(at, noBreak.size(), " ");
  return text;
}

Rule constant(int64_t value) { return {{RuleStep::Kind::Constant, value}}; }

bool isConstant(const Rule& rule) { return rule.size() == 1 && rule[0].kind == RuleStep::Kind::Constant; }

RuleStep::Kind stepFor(Kind kind) {
  switch (kind) {
  case Kind::Add: return RuleStep::Kind::Add;
  case Kind::Subtract: return RuleStep::Kind::Subtract;
  case Kind::Multiply: return RuleStep::Kind::Multiply;
  case Kind::Min: return RuleStep::Kind::Min;
  default: return RuleStep::Kind::Max;
  }
}

/// Folds whatever is constant, so that a size comes out as one step.
class Compiler {
public:
  Compiler(const std::string& text, const SizeNames& names, const std::string& where)
      : text_(withPlainSpaces(text)), rest_(text_), names_(names), where_(where) {}

  int64_t size() {
    const int64_t value = whole().front().value;
    if (value < 0) fail(fmt::format("the size is {}, which is negative", value));
    return value;
  }

  Rule rule() {
    isRule_ = true;
    Rule steps = whole();
    if (steps.size() > maxRuleSteps)
      fail(fmt::format("a rule can have at most {} numbers and operations", maxRuleSteps));
    return steps;
  }

private:
  [[noreturn]] void fail(const std::string& reason) const {
    throw BadLaunchFile(fmt::format("{}: in \"{}\": {}", where_, text_, reason));
  }

  bool take(char symbol) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char symbol) {
    if (!take(symbol)) fail(fmt::format("'{}' is missing", symbol));
  }

  int64_t positive(const Rule& rule, std::string_view what) const {
    if (!isConstant(rule)) fail(fmt::format("{} must be the same for every element", what));
    if (rule[0].value <= 0) fail(fmt::format("{} is {}, but must be positive", what, rule[0].value));
    return rule[0].value;
  }

  Rule apply(Kind kind, Rule left, const Rule& right) const {
    const bool divides = kind == Kind::FloorDiv || kind == Kind::CeilDiv;
    const int64_t divisor = divides ? positive(right, "the divisor") : 1;
    if (isConstant(left) && isConstant(right)) {
      const LaunchInteger value = applyLaunchOperator(kind, left[0].value, right[0].value);
      if (value != static_cast<int64_t>(value)) fail("the size does not fit in 64 bits");
      return constant(static_cast<int64_t>(value));
    }
    if (kind == Kind::CeilDiv) left = apply(Kind::Add, std::move(left), constant(divisor - 1));
    if (!divides) left.insert(left.end(), right.begin(), right.end());
    left.push_back(divides ? RuleStep{RuleStep::Kind::Quotient, divisor} : RuleStep{stepFor(kind)});
    return left;
  }

  Rule remainder(Rule left, const Rule& right) const {
    if (isConstant(left))
      return apply(Kind::Subtract, left, apply(Kind::Multiply, apply(Kind::FloorDiv, left, right), right));
    left.push_back({RuleStep::Kind::Remainder, positive(right, "the divisor")});
    return left;
  }

  Rule whole() {
    Rule value = sum();
    if (!rest_.empty()) fail(fmt::format("unexpected \"{}\"", rest_));
    return value;
  }

  Rule sum() {
    for (Rule value = product();;) {
      if (take('+'))
        value = apply(Kind::Add, std::move(value), product());
      else if (take('-'))
        value = apply(Kind::Subtract, std::move(value), product());
      else
        return value;
    }
  }

  Rule product() {
    for (Rule value = factor();;) {
      if (take('*'))
        value = apply(Kind::Multiply, std::move(value), factor());
      else if (take('/'))
        value = apply(Kind::FloorDiv, std::move(value), factor());
      else if (take('%'))
        value = remainder(std::move(value), factor());
      else
        return value;
    }
  }

  Rule factor() {
    if (++depth_ > maxDepth) fail(fmt::format("the expression is nested more than {} levels deep", maxDepth));
    Rule value;
    if (take('-')) {
      value = apply(Kind::Subtract, constant(0), factor());
    } else if (take('(')) {
      value = sum();
      expect(')');
    } else {
      value = word();
    }
    --depth_;
    return value;
  }

  Rule word() {
    const auto isInName = [](char c) { return isWordCharacter(c) || c == '.'; }; // A member is "p.n".
    const std::string_view name(rest_.begin(), std::ranges::find_if_not(rest_, isInName));
    if (name.empty()) fail("expected a number or a name");
    rest_.remove_prefix(name.size());
    if (isDigit(name.front())) {
      int64_t value = 0;
      const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), value);
      if (error != std::errc{} || end != name.data() + name.size())
        fail(fmt::format("{} is not a 64-bit decimal integer", name));
      return constant(value);
    }
    if (take('(')) return call(name);
    if (isRule_ && name == "i") return {{RuleStep::Kind::Position}};
    const auto found = names_.find(name);
    if (found == names_.end()) fail(fmt::format("{} is not an integer argument whose value is known", name));
    return constant(found->second);
  }

  Rule call(std::string_view name) {
    if (isRule_ && name == "random") {
      const int64_t bound = positive(sum(), "the upper bound of random()");
      expect(')');
      return {{RuleStep::Kind::Random, bound}};
    }
    if (name != "cdiv" && name != "min" && name != "max")
      fail(fmt::format("unknown function {}; the available functions are {}cdiv, min and max", name,
                       isRule_ ? "random, " : ""));
    const Rule left = sum();
    expect(',');
    const Rule right = sum();
    expect(')');
    return apply(name == "cdiv" ? Kind::CeilDiv : name == "min" ? Kind::Min : Kind::Max, left, right);
  }

  std::string text_;
  std::string_view rest_;
  const SizeNames& names_;
  const std::string& where_;
  bool isRule_ = false;
  int depth_ = 0;
};

} // namespace

int64_t evaluateSize(const std::string& text, const SizeNames& names, const std::string& where) {
  return Compiler(text, names, where).size();
}

Rule compileRule(const std::string& text, const SizeNames& names, const std::string& where) {
  return Compiler(text, names, where).rule();
}

} // namespace tilescope::sim
