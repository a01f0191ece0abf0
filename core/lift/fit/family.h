#pragma once

#include "core/lift/terms/terms.h"

namespace tilescope::lift::symbolic {

/// `position / stride % extent`, of the position along an axis.
struct Digit {
  int axis = 0;
  int64_t stride = 1;
  int64_t extent = 1;

  auto operator<=>(const Digit&) const = default;
};

/// A term for each combination of the digits, of which the first changes fastest.
struct Family {
  std::vector<Digit> digits;
  std::vector<Term> members;

  /// How far apart the members lie that differ by one in this digit.
  size_t spacingOf(size_t digit) const;
  /// Makes two digits of one. The members stay where they are.
  void split(size_t digit, int64_t lowExtent);
  /// Leaves out each digit, and each part of one, that the members do not depend on.
  void narrow();

  template <class Change>
  Family map(Change&& change) const {
    Family result{digits, members};
    for (Term& member : result.members) member = change(member);
    return result;
  }

  auto operator<=>(const Family&) const = default;
};

} // namespace tilescope::lift::symbolic
