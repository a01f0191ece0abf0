#include "core/emit/expression.h"

#include <fmt/core.h>

namespace tilescope::emit {
namespace {

using enum Precedence;

Precedence precedenceOf(std::string_view symbol) {
  if (symbol == "and") return And;
  if (symbol == "|") return BitOr;
  if (symbol == "^") return BitXor;
  if (symbol == "&") return BitAnd;
  if (symbol == "<<" || symbol == ">>") return Shift;
  if (symbol == "+" || symbol == "-") return Sum;
  return symbol == "*" || symbol == "/" || symbol == "//" || symbol == "%" ? Product : Comparison;
}

} // namespace

Expression infix(const Expression& left, std::string_view symbol, const Expression& right) {
  const Precedence own = precedenceOf(symbol);
  auto side = [&](const Expression& operand, bool isRight) {
    if (own == And) return operand.text;
    if (own == Comparison) return operand.atLeast(Shift);
    if (own == Shift) return operand.atLeast(Unary);
    if (own < Shift) return operand.precedence == own ? operand.text : operand.atLeast(Unary);
    return operand.atLeast(!isRight ? own : own == Sum ? Product : Unary);
  };
  return {fmt::format("{} {} {}", side(left, false), symbol, side(right, true)), own};
}

} // namespace tilescope::emit
