#include "tests/random/generator/expressions.h"

namespace tilescope::random {
namespace {

// $0 and $1 are operands, $2 a small positive constant, and $3 the width less one.
constexpr std::array eitherSign{"($0 ^ $1)",
                                "($0 | $1)",
                                "($0 & $1)",
                                "(~$0)",
                                "min($0, $1)",
                                "max($0, $1)",
                                "($0 / $2)",
                                "($0 % $2)",
                                "($0 / (($1 & 15) + 1))",
                                "($0 % (($1 & 15) + $2))",
                                "($0 >> ($1 & $3))",
                                "($0 >> $2)"};
constexpr std::array signedOnly{"($0 / 2 + $1 / 2)",
                                "(($0 >> 1) - ($1 >> 1))",
                                "($0 % 1000 * ($1 % 1000))",
                                "(($0 & 1023) - 500)",
                                "($0 / -(($1 & 7) + 2))",
                                "($0 % -($2 + 1))",
                                "($1 != 0 && $1 != -1 ? $0 / $1 : $0)",
                                "(($0 & 255) << ($1 & 15))",
                                "(-($0 / 2))",
                                "abs($0 / 2)"};
constexpr std::array unsignedOnly{"($0 + $1)",      "($0 - $1)",       "($0 * $1)",
                                  "($0 * $2 + $1)", "(-$0)",           "($0 << ($1 & $3))",
                                  "($0 << $2)",     "($0 / ($1 | 1))", "($1 != 0 ? $0 % $1 : $0)"};

Node expression(Type type, std::string text, std::vector<Node> children = {}) {
  return {std::move(text), std::move(children), Node::Kind::Expression, type.promoted().name};
}

} // namespace

Names Names::uniformOnly() const {
  Names uniform = *this;
  std::erase_if(uniform.variables, [](const Variable& variable) { return !variable.isUniform; });
  std::erase_if(uniform.arrays, [](const Array& array) { return array.isLocal; });
  return uniform;
}

Type anyWideType(Dice& dice) { return wideTypes[dice.pick({0, 0, 0, 1, 1, 1, 2, 3})]; }

Type anyType(Dice& dice) { return dice.percent(25) ? dice.from(narrowTypes) : anyWideType(dice); }

Node Expressions::of(Type type, int depth) {
  type = type.promoted();
  if (depth <= 0 || dice_.percent(15)) return leaf(type);
  const int roll = dice_.between(0, 99);
  if (roll < 10)
    return expression(type, "($0 ? $1 : $2)", {condition(depth - 1), of(type, depth - 1), of(type, depth - 1)});
  if (roll < 22) {
    const Type via = anyType(dice_);
    return converted(expression(via, "($0)$1", {via.name, any(depth - 1)}), via, type);
  }
  if (roll < 25) return converted(condition(depth - 1), intType, type);
  if (roll < 37 && !names_.arrays.empty()) {
    const Array array = dice_.from(names_.arrays);
    return converted(expression(array.type, "$0", {element(array, depth - 1)}), array.type, type);
  }
  if (roll < 43 && !names_.functions.empty()) {
    const Function function = dice_.from(names_.functions);
    return converted(expression(function.type, function.name + "($0, $1)", {any(depth - 1), any(0)}), function.type,
                     type);
  }
  // C's own conversions bring the int to the other side's type.
  if (roll < 52)
    return expression(type, "($0 $1 $2)",
                      {of(intType, depth - 1), type.isSigned ? "^" : dice_.pick({"+", "-", "*"}), of(type, depth - 1)});
  return arithmetic(type, depth);
}

Node Expressions::arithmetic(Type type, int depth) {
  const char* text = nullptr;
  if (dice_.percent(50))
    text = dice_.from(eitherSign);
  else
    text = type.isSigned ? dice_.from(signedOnly) : dice_.from(unsignedOnly);
  return expression(type, text,
                    {of(type, depth - 1), of(type, depth - 1), dice_.pick({1, 2, 3, 4, 7, 8, 16, 31}), type.bits - 1});
}

Node Expressions::converted(Node value, Type from, Type to) {
  return from.promoted() == to ? std::move(value) : expression(to, "($0)$1", {to.name, std::move(value)});
}

Node Expressions::leaf(Type type) {
  if (dice_.percent(12)) return literal(type);
  const Variable variable = dice_.from(names_.variables);
  if (variable.access != Variable::Access::Small || dice_.percent(50))
    return converted(expression(variable.type, variable.text), variable.type, type);
  return converted(expression(intType, "($0 * $1 - $2)", {variable.text, dice_.between(-3, 5), dice_.between(0, 40)}),
                   intType, type);
}

Node Expressions::literal(Type type) {
  std::string text = std::to_string(dice_.between(0, 100));
  if (dice_.percent(40))
    text = type.isSigned ? dice_.pick({"-1", "-7", "-128", "65535", "2147483647", "-2147483647"})
                         : dice_.pick({"255", "65536", "2147483648", "2654435761", "4294967295"});
  if (type.bits == 64 && dice_.percent(30))
    text = type.isSigned ? dice_.pick({"-5000000001", "9223372036854775807"}) : "11400714819323198485";
  text.append(type.isSigned ? "" : "u").append(type.bits == 64 ? "ll" : "");
  return expression(type, text[0] == '-' ? "(" + text + ")" : text);
}

Variable Expressions::smallVariable() {
  std::vector<Variable> small = names_.variables;
  std::erase_if(small, [](const Variable& variable) { return variable.access != Variable::Access::Small; });
  return small.empty() ? Variable{"5"} : dice_.from(small);
}

Node Expressions::condition(int depth) {
  const int roll = dice_.between(0, 99);
  const char* relation = dice_.pick({"<", "<", "<=", ">", ">=", "!="});
  if (roll < 20 && depth > 0)
    return expression(intType, dice_.pick({"($0 && $1)", "($0 || $1)", "(!$0 || $1)"}),
                      {condition(depth - 1), condition(depth - 1)});
  if (roll < 35)
    return expression(intType, "($0 $1 $2)", {smallVariable().text, relation, dice_.pick({1, 2, 5, 16, 33})});
  if (roll < 65)
    return expression(intType, dice_.pick({"($0 % $1 == 0)", "($0 % $1 != 1)", "(($0 & $1) != 0)"}),
                      {any(depth - 1), dice_.between(2, 4)});
  return expression(intType, "($0 $1 $2)", {any(depth - 1), relation, any(depth - 1)});
}

Node Expressions::element(const Array& array, int depth) {
  return {dice_.pick({"$0[(unsigned)$1 % $2]", "$0[(unsigned)$1 % $2]", "$0[((int)$1 % $2 + $2) % $2]",
                      "$0[min(max((int)$1, 0), $2 - 1)]"}),
          {array.name, any(depth), array.size}};
}

} // namespace tilescope::random
