#include "core/emit/launch_values.h"

#include "core/emit/python_text.h"
#include "core/tile/ir/alignment.h"

#include <algorithm>
#include <bit>
#include <fmt/format.h>

namespace tilescope::emit {

namespace {

using Kind = LaunchExpr::Kind;

/// Of two constant bounds on one side of a value, the tighter is kept.
void tighten(std::vector<LaunchCondition>& conditions, const LaunchCondition& more) {
  for (LaunchCondition& known : conditions) {
    const bool bothCap = known.low == more.low && known.high.isConstant() && more.high.isConstant();
    const bool bothFloor = known.high == more.high && known.low.isConstant() && more.low.isConstant();
    if (bothCap) known.high.value = std::min(known.high.value, more.high.value);
    if (bothFloor) known.low.value = std::max(known.low.value, more.low.value);
    if (bothCap || bothFloor) return;
  }
  conditions.push_back(more);
}

/// The `d` of `n <= n // d * d`.
std::optional<LaunchExpr> divisorOf(const LaunchExpr& low, const LaunchExpr& high) {
  if (high.kind != Kind::Multiply) return std::nullopt;
  const LaunchExpr& divisor = high.operands[1];
  return high.operands[0] == LaunchExpr{Kind::FloorDiv, 0, {low, divisor}} ? std::optional(divisor) : std::nullopt;
}

} // namespace

LaunchExpr LaunchValues::folded(const LaunchExpr& expression) const {
  if (expression.kind == Kind::Block) return LaunchExpr::constant(block_[expression.value]);
  if (expression.operands.empty()) return expression;
  return LaunchExpr::binary(expression.kind, folded(expression.operands[0]), folded(expression.operands[1]));
}

void LaunchValues::expect(const LaunchExpr& expression, const std::string& name) { count(folded(expression), name); }

void LaunchValues::expectInTest(const std::vector<LaunchCondition>& conditions) {
  for (const LaunchCondition& condition : conditions) {
    expect(condition.low);
    expect(condition.high);
  }
  for (Entry& entry : entries_) entry.count = 1;
}

void LaunchValues::inherit(const LaunchValues& outer) {
  for (Entry& entry : entries_)
    if (const auto known = std::ranges::find(outer.entries_, entry.expression, &Entry::expression);
        known != outer.entries_.end() && known->isAssigned) {
      entry = *known;
      names_.reserve(entry.name);
    }
}

std::string LaunchValues::printTest(const std::vector<LaunchCondition>& given, bool holds) {
  std::vector<LaunchCondition> conditions;
  for (const LaunchCondition& condition : given) tighten(conditions, {folded(condition.low), folded(condition.high)});
  std::vector<std::string> tests;
  for (auto condition = conditions.begin(); condition != conditions.end(); ++condition) {
    const auto takeLater = [&](const auto& test) -> std::optional<LaunchCondition> {
      const auto found = std::find_if(condition + 1, conditions.end(), test);
      if (found == conditions.end()) return std::nullopt;
      LaunchCondition later = *found;
      conditions.erase(found);
      return later;
    };
    const auto& [low, high, message] = *condition;
    const auto isConverse = [&](auto& other) { return other.low == condition->high && other.high == condition->low; };
    const auto capsIt = [&](auto& other) { return other.low == condition->high && other.high.isConstant(); };
    if (const auto divisor = divisorOf(low, high))
      tests.push_back(infix(infix(print(low), "%", print(*divisor)), holds ? "==" : "!=", {"0"}).text);
    else if (takeLater(isConverse))
      tests.push_back(infix(print(low), holds ? "==" : "!=", print(high)).text);
    else if (!low.isConstant())
      tests.push_back(infix(print(low), holds ? "<=" : ">", print(high)).text);
    else if (const auto cap = takeLater(capsIt))
      tests.push_back((holds ? "" : "not ") + infix(print(low), "<=", print(high)).text +
                      " <= " + print(cap->high).text);
    else
      tests.push_back(infix(print(high), holds ? ">=" : "<", print(low)).text);
  }
  return tests.empty() ? (holds ? "True" : "False") : fmt::format("{}", fmt::join(tests, holds ? " and " : " or "));
}

void LaunchValues::count(const LaunchExpr& expression, const std::string& name) {
  const auto entry = std::ranges::find(entries_, expression, &Entry::expression);
  if (entry != entries_.end()) {
    ++entry->count;
    if (entry->name.empty()) entry->name = name;
    return;
  }
  entries_.push_back({expression, 1, name});
  if (const auto size = tile::alignedSize(expression)) return count(*size, "");
  for (const LaunchExpr& operand : expression.operands) count(operand, "");
}

bool LaunchValues::mentions(const LaunchExpr& leaf) const {
  return std::ranges::find(entries_, leaf, &Entry::expression) != entries_.end();
}

std::string LaunchValues::printTuple(const std::vector<LaunchExpr>& expressions) {
  std::vector<std::string> texts;
  texts.reserve(expressions.size());
  for (const LaunchExpr& expression : expressions) texts.push_back(print(expression).text);
  return tupleOf(texts);
}

Expression LaunchValues::printFolded(const LaunchExpr& expression) {
  Entry& entry = *std::ranges::find(entries_, expression, &Entry::expression);
  if (entry.isAssigned) return {entry.name};
  Expression spelled = spell(expression);
  auto isLeaf = [](const LaunchExpr& operand) { return operand.operands.empty(); };
  const bool isShort = spelled.precedence < Precedence::Atom && std::ranges::all_of(expression.operands, isLeaf);
  if (entry.count == 1 || isShort || (isLeaf(expression) && expression.kind != Kind::Resident)) return spelled;
  if (identifiersIn(spelled.text).contains("_resident"))
    entry.name = "resident";
  else if (entry.name.empty() || !names_.isFree(entry.name))
    entry.name = suggestName(expression);
  entry.name = names_.claim(entry.name);
  entry.isAssigned = true;
  const bool fits = spelled.text.size() < maxLineLength / 2;
  lines_.code(depth_, entry.name + " = " + (fits ? spelled.text : spelled.atLeast(Precedence::Atom)));
  return {entry.name};
}

std::string LaunchValues::suggestName(const LaunchExpr& expression) const {
  const auto capsTile = [&](const Entry& user) {
    return user.expression.kind == Kind::TileFor && user.expression.operands[1] == expression;
  };
  if (std::ranges::any_of(entries_, capsTile)) return "largest_tile";
  if (expression.kind != Kind::Min) return "extent";
  const auto bound = std::ranges::find(expression.operands, Kind::Parameter, &LaunchExpr::kind);
  return bound == expression.operands.end() ? "covered" : "covered_" + parameters_[bound->value];
}

Expression LaunchValues::spell(const LaunchExpr& expression) {
  if (const auto size = tile::alignedSize(expression)) return {callOf("_alignment", {printFolded(*size).text})};
  switch (expression.kind) {
  case Kind::Constant:
    if (const uint64_t next = static_cast<uint64_t>(expression.value) + 1;
        expression.value > UINT16_MAX && std::has_single_bit(next))
      return {fmt::format("2**{} - 1", std::countr_zero(next)), Precedence::Sum};
    if (expression.value > UINT16_MAX * 16 && std::has_single_bit(static_cast<uint64_t>(expression.value)))
      return {fmt::format("2**{}", std::countr_zero(static_cast<uint64_t>(expression.value)))};
    return {std::to_string(expression.value), expression.value < 0 ? Precedence::Unary : Precedence::Atom};
  case Kind::Parameter: return {parameters_[expression.value]};
  case Kind::Grid: return {fmt::format("grid[{}]", expression.value)};
  case Kind::SharedBytes: return {"shared_bytes"};
  case Kind::Bytes: return {parameters_[expression.value] + ".nbytes"};
  case Kind::Resident: return {"_resident(launch)"};
  default: break;
  }
  const Expression left = printFolded(expression.operands[0]), right = printFolded(expression.operands[1]);
  switch (expression.kind) {
  case Kind::Add:
    if (expression.operands[1].isConstant() && expression.operands[1].value < 0)
      return infix(left, "-", {right.text.substr(1)});
    return infix(left, "+", right);
  case Kind::Subtract: return infix(left, "-", right);
  case Kind::Multiply: return infix(left, "*", right);
  case Kind::FloorDiv: return infix(left, "//", right);
  case Kind::CeilDiv: return {callOf("ct.cdiv", {left.text, right.text})};
  case Kind::TileFor: return {callOf("_tile_for", {left.text, right.text})};
  default: break;
  }
  const std::string function = expression.kind == Kind::Min ? "min" : "max";
  if (expression.operands[0].kind == expression.kind && left.text.ends_with(')'))
    return {fmt::format("{}, {})", left.text.substr(0, left.text.size() - 1), right.text)};
  return {callOf(function, {left.text, right.text})};
}

} // namespace tilescope::emit
