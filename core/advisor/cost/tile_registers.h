#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::advisor {

/// The most bytes that a block holds at once in tiles which come from memory or from a loop. The compiler can compute
/// the others, such as indices, where they are used.
int64_t heldBytes(const tile::Program& program);

} // namespace tilescope::advisor
