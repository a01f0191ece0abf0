#pragma once

#include <string>
#include <string_view>

namespace tilescope::emit {

/// Python's, from the loosest.
enum class Precedence { And, Not, Comparison, BitOr, BitXor, BitAnd, Shift, Sum, Product, Unary, Atom };

struct Expression {
  std::string text;
  Precedence precedence = Precedence::Atom;

  /// The text, in brackets if it binds less tightly than `least`.
  std::string atLeast(Precedence least) const { return precedence < least ? '(' + text + ')' : text; }
};

/// With the brackets that Python needs, and those that a reader needs among bit operators and shifts.
Expression infix(const Expression& left, std::string_view symbol, const Expression& right);

} // namespace tilescope::emit
