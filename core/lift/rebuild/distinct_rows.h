#pragma once

#include "core/lift/fit/formula.h"

namespace tilescope::lift::symbolic {

/// `min(columns, span) <= stride`: a row ends before the next begins. Without a bound, `columns` is `none`.
struct RowCondition {
  Term span;
  Term columns;
  Term stride;
  /// In a launch that breaks it, threads of the source write into each other's rows.
  bool isNeeded = true;
  std::vector<Term> sizes; ///< Nothing is stored unless all of these are positive.
};

/// What the launcher has to test so that the points of a store write different elements. Nothing if there is
/// no such test.
std::optional<std::vector<RowCondition>> conditionsForDistinctRows(Terms& terms, const Effect& store);

} // namespace tilescope::lift::symbolic
