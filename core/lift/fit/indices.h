#pragma once

#include "core/lift/fit/axes.h"
#include "core/lift/terms/sums.h"

namespace tilescope::lift::symbolic {

/// One polynomial in the digits that gives each member of a family of integers. It is checked against every member.
/// `fitAtom` does the same for the atoms, such as an index that is read from memory.
Term fitIndex(Terms& terms, TermOrder& order, Axes& axes, Family family, const std::function<Term(Family)>& fitAtom);

} // namespace tilescope::lift::symbolic
