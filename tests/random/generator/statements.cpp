#include "tests/random/generator/statements.h"

namespace tilescope::random {

using enum Variable::Access;

constexpr int maxDepth = 3;

Scope Scope::nested() const {
  Scope inner = *this;
  ++inner.depth;
  return inner;
}

Scope Scope::with(Variable variable) const {
  Scope wider = *this;
  wider.names.variables.push_back(std::move(variable));
  return wider;
}

Node mix(Node value) { return {"h = (h * 31) ^ $0;", {std::move(value)}}; }

Node wrapper(std::string text, std::vector<Node> children) {
  return {std::move(text), std::move(children), Node::Kind::Wrapper};
}

Node loopWrapper(std::string text, std::vector<Node> children) {
  Node loop(std::move(text), std::move(children));
  const std::string whole = render(loop);
  if (whole.find("break") == std::string::npos && whole.find("continue") == std::string::npos)
    loop.kind = Node::Kind::Wrapper;
  return loop;
}

Node Statements::sequence(const Scope& scope, int most) {
  std::vector<Node> lines{statement(scope)};
  for (int more = dice_.between(0, most - 1); more > 0 && budget_ > 0; --more) lines.push_back(statement(scope));
  return Node::sequence(std::move(lines));
}

Node Statements::statement(const Scope& scope) {
  Expressions values(dice_, scope.names);
  const bool mayNest = spend(1) && scope.depth < maxDepth;
  const int roll = dice_.between(0, 99);
  if (roll < 12 && mayNest) return wrapper("if ($0) {\n$1}", {values.condition(), sequence(scope.nested(), 3)});
  if (roll < 20 && mayNest)
    return wrapper("if ($0) {\n$1} else {\n$2}",
                   {values.condition(), sequence(scope.nested(), 2), sequence(scope.nested(), 2)});
  if (roll < 36 && mayNest) return loop(scope);
  if (roll < 41 && mayNest) return switchStatement(scope);
  if (roll >= 41 && roll < 58 && scope.mayBreak)
    return {"if ($0) $1;", {values.condition(1), dice_.pick({"break", "continue"})}};
  if (roll >= 58 && roll < 66 && scope.returning)
    return {"if ($0 && $1) {\n$2\n}", {values.condition(1), values.condition(0), {*scope.returning, {values.any(1)}}}};
  if (roll >= 66 && roll < 74 && !scope.atomics.empty())
    return {dice_.from(scope.atomics), {values.of(intType, dice_.between(0, 1)), values.any(1)}};
  return assignment(scope);
}

Node Statements::assignment(const Scope& scope) {
  Expressions values(dice_, scope.names);
  std::vector<std::pair<Node, Type>> places;
  for (const Variable& variable : scope.names.variables)
    if (variable.access == Write) places.emplace_back(variable.text, variable.type);
  for (const Array& array : scope.names.arrays)
    if (array.isLocal) places.emplace_back(values.element(array, 0), array.type);
  if (places.empty() || dice_.percent(30)) return mix(values.any());
  // The newest place is the one that the statement round this one is about.
  const auto [place, type] = dice_.percent(30) ? places.back() : dice_.from(places);
  const char* text = dice_.pick({"$0 = $1;", "$0 ^= $1;", "$0 ^= $1;"});
  if (type.bits < 32 && dice_.percent(50))
    text = dice_.pick({"$0 += $1 % 300;", "$0 *= $1 & 255;", "$0++;", "--$0;", "$0 >>= $1 & 3;"});
  else if (type.bits >= 32 && !type.isSigned && dice_.percent(60))
    text = dice_.pick({"$0 += $1;", "$0 -= $1;", "$0 *= $1 | 1;", "$0 = $0 * 3 + $1;"});
  return {text, {place, values.of(type)}};
}

Node Statements::loop(const Scope& scope) {
  Expressions values(dice_, scope.names);
  const std::string counter = dice_.fresh("k");
  Scope inner = scope.nested().with({counter, intType, Small});
  inner.mayBreak = true;
  return loopWrapper(dice_.pick({
                         "for (int $0 = 0; $0 < $3 + 1; ++$0) {\n$4}",
                         "for (int $0 = 0; $0 < ($1 & 3); ++$0) {\n$4}",
                         "for (int $0 = $1 % 4; $0 <= 4; $0 += $3) {\n$4}",
                         "for (int $0 = $1 & 7; $0 > 0; $0 -= $3) {\n$4}",
                         "for (int $0 = $1 & 31; $0 != 0; $0 /= 3) {\n$4}",
                         "for (int $0 = 0, $0_end = $1 % 7; $0 < $0_end; $0 += ($0_end & 1) + 1) {\n$4}",
                         "{\nint $0 = 0;\nwhile ($0++ < 4 && $2) {\n$4}\n}",
                         "{\nint $0 = 0;\ndo {\n$4} while (++$0 < 4 && $2);\n}",
                         "for (int $0 = 0;; ++$0) {\nif ($0 > ($1 & 3)) break;\n$4}",
                     }),
                     {counter, values.of(intType, 1), values.condition(1), dice_.between(1, 3), sequence(inner, 3)});
}

Node Statements::switchStatement(const Scope& scope) {
  std::vector<std::string> labels{"case 0:", "case 1:\ncase -2:", "case 3:"};
  labels.insert(labels.begin() + dice_.between(0, 3), dice_.percent(70) ? "default:" : "case 2:");
  std::vector<Node> cases;
  for (const std::string& label : labels)
    if (cases.empty() || dice_.percent(70))
      cases.emplace_back(label + (dice_.percent(70) ? "\n$0\nbreak;" : "\n$0"), std::vector{statement(scope.nested())});
  return {"switch ($0 % 5) {\n$1}", {Expressions(dice_, scope.names).of(intType, 1), Node::sequence(std::move(cases))}};
}

Node Statements::declaration(Scope& scope) {
  Expressions values(dice_, scope.names);
  const Type type = anyType(dice_);
  if (dice_.percent(80)) {
    const std::string name = dice_.fresh("v");
    scope = scope.with({name, type, Write});
    return {"$0 $1 = $2;", {type.name, name, values.of(type, 1)}};
  }
  const Array array{dice_.fresh("local"), type, std::to_string(dice_.between(2, 5)), true};
  scope.names.arrays.push_back(array);
  return {dice_.pick({"$0 $1[$2] = {($0)$3, 7};", "$0 $1[$2];\nfor (int k = 0; k < $2; ++k) $1[k] = $3 ^ k;"}),
          {type.name, array.name, array.size, values.of(type, 1)}};
}

Node Statements::digest(const Scope& outer, const Scope& inner) {
  std::vector<Node> lines;
  for (size_t at = outer.names.variables.size(); at < inner.names.variables.size(); ++at)
    lines.push_back(mix(inner.names.variables[at].text));
  for (size_t at = outer.names.arrays.size(); at < inner.names.arrays.size(); ++at) {
    const Array& array = inner.names.arrays[at];
    lines.push_back({"for (int k = 0; k < $0; ++k) $1", {array.size, mix(array.name + "[k]")}});
  }
  return Node::sequence(std::move(lines));
}

} // namespace tilescope::random
