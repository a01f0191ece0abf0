#pragma once

#include "core/lift/fit/formula.h"

namespace tilescope::lift::symbolic {

/// Gives each reduction the fewest and longest axes: the tiles of a loop and the steps within a tile become one axis,
/// and a pipeline's prologue and epilogue join it. An axis has fewer than 2^31 points, so with `mayBeLong` a loop
/// with a run-time count stays one, unless no array could hold that many of its rows.
void regroupReductions(Terms& terms, Formula& formula, bool mayBeLong);

/// A loop that stores a row, one tile in each iteration, becomes one axis along the whole row.
void regroupLoops(Terms& terms, Formula& formula);

/// Rewrites `i < n - first` and the like as `first + i < n`, the form in which a bound can become an extent.
/// It may assume that `n` is not negative.
void normaliseBounds(Terms& terms, Formula& formula, std::vector<Assumption>& assumptions);

/// The axes that an address moves along.
std::vector<Term> axesOf(const Terms& terms, Term address);

/// Makes one axis of two that the effects use only as `outer * extent + inner`, and lets effects share their axes.
void regroupStores(Terms& terms, Formula& formula);

} // namespace tilescope::lift::symbolic
