#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// Adds a constant for the alignment of each run-time size that keeps gathers and scatters from being vectorised.
/// `scatter(y, i, v, mask=i < n)` stores fp16 two bytes at a time, unless cuTile knows that 8 divides `n`.
void alignSizes(Program& program);

} // namespace tilescope::tile
