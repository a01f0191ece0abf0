#pragma once

#include "core/tile/ir/program.h"

// A gather has no constant, so `bits` says whether it checks its indices against the array's extent. Without the check,
// an index outside the array is undefined in any lane that the mask leaves live.

namespace tilescope::tile {

inline bool checksBounds(const Op& op) { return op.code != Opcode::Gather || op.bits == 0; }
inline void dropBoundsCheck(Op& gather) { gather.bits = 1; }

} // namespace tilescope::tile
