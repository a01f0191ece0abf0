#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// Rewrites a program so that cuTile's compiler gives it the meaning that the tile IR says it has. legalise.cpp lists
/// every workaround, with the versions that need it. The program must have no dead loads, which would get syncs.
///
/// Three of them are the ordering rules. They apply to each array whose elements pass between lanes, or are
/// overwritten while still needed:
/// 1. A sync stands between any two accesses of which one writes.
/// 2. Each access is a gather, a scatter or an atomic on one flat tile of all lanes.
/// 3. The loops around an access are while loops.
void legalise(Program& program);

} // namespace tilescope::tile
