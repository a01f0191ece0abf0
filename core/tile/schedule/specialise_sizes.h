#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// Marks the sizes that cuTile's compiler gains from knowing: divisors, the lengths of inner loops, and the strides of
/// gathers and windows, from which it tells their alignment. A size that only bounds a mask is left alone.
void specialiseSizes(Program& program);

} // namespace tilescope::tile
