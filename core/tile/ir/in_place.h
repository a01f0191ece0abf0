#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// Whether two array arguments may be one and the same view, although cuTile does not order accesses to different
/// arguments: the flow of data puts each read of an element of `input` before its one write through `output`.
/// It assumes that no read of the source would see a write.
bool mayRunInPlace(const Program& program, int input, int output);

} // namespace tilescope::tile
