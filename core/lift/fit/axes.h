#pragma once

#include "core/lift/fit/family.h"
#include "core/lift/fit/formula.h"

namespace tilescope::lift::symbolic {

/// The axes that fitting has made. Each numbers some terms, and falls apart into digits where an index needs that.
class Axes {
public:
  explicit Axes(Terms& terms) : terms_(terms) {}

  /// The one digit of a new axis.
  Digit add(int64_t extent, bool isReduced);
  Term termOf(const Digit& digit);
  /// Cuts each axis wherever some digit starts or ends, and puts the pieces in the place of the digits.
  void replaceDigits(Formula& formula);

private:
  Terms& terms_;
  std::vector<bool> isReduced_;
  std::map<Digit, Term> digits_;
};

} // namespace tilescope::lift::symbolic
