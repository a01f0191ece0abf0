#pragma once

#include "core/lift/recognise/carry.h"

namespace tilescope::lift::symbolic {

enum class Order { Less, Equal, Greater, Unordered };

/// Two values that a choice compares, and how they are taken to stand to each other.
struct Contest {
  Term first = none;
  Term second = none;
  Order order = Order::Greater;

  Contest with(Order other) const { return {first, second, other}; }
};

/// The floats that the condition of a select compares.
std::optional<Contest> contestOf(const Terms& terms, Term choice);
/// Follows the selects that the contests decide. `tie` is between two integers.
Term outcomeOf(const Terms& terms, Term choice, const Contest& contest, const Contest& tie = {});

/// Turns `a > b ? a : b` into a maximum where that is exact: where `b`, which a NaN in either would leave, is a number.
class Extrema {
public:
  /// The terms stand in the body of `loop`, if there is one. With `ignoresNaN`, every value counts as a number.
  Extrema(Terms& terms, const Trace& trace, const LoopSummary* loop, bool ignoresNaN = false)
      : terms_(terms), trace_(trace), loop_(loop), ignoresNaN_(ignoresNaN) {}

  /// The same value, with its choices and loops as maxima or minima.
  Term of(Term term);
  bool isNumber(Term term);

private:
  Term find(Term term);
  bool showsNumber(Term term);

  Terms& terms_;
  const Trace& trace_;
  const LoopSummary* loop_;
  bool ignoresNaN_;
  std::unordered_map<Term, Term> found_;
  std::unordered_map<Term, bool> numbers_;
};

} // namespace tilescope::lift::symbolic
