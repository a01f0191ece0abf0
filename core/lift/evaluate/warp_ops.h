#pragma once

#include "core/lift/evaluate/lanes.h"

namespace tilescope::lift::symbolic {

/// The results of a shuffle, a ballot or an MMA. `mask` says which threads run it.
std::vector<Lanes> evaluateWarpOp(Terms& terms, const simt::Op& op, const std::vector<Lanes>& operands,
                                  const Lanes& mask, int threads);

} // namespace tilescope::lift::symbolic
