#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// Of one tile block.
int warpsOf(const Program& program);

/// An estimate of the registers that a thread needs. It counts the tiles that come from memory or from a loop, since
/// the compiler can compute the others, such as indices, where they are used.
int registersNeeded(const Program& program);

/// The most that the program's hints leave a thread.
int registerLimit(const Program& program);

} // namespace tilescope::tile
