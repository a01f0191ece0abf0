#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// cuTile does not order accesses to different arguments. But `input` and `output` may be the same view if the flow of
/// data puts each read of an element before its one write, and one thread makes that: see small_tiles.h. This gives the
/// shape of the written tile if the first holds. It assumes that no read of the source would see a write.
std::optional<Shape> tileWrittenInPlace(const Program& program, int input, int output);

} // namespace tilescope::tile
