#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::advisor {

/// What decides a program's addresses, masks, branches and loop counts. Nothing else has a bearing on its time.
struct Steering {
  std::vector<bool> values;
  std::vector<bool> arrays; ///< By argument: such a value is loaded from its memory.
};

/// An MMA counts as its accumulator, so that a test of its result for NaN does not make it run.
Steering findSteering(const tile::Program& program);

} // namespace tilescope::advisor
