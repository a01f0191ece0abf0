#pragma once

#include "core/tile/lower/context.h"

// Which tile of each axis a tile block takes.

namespace tilescope::tile {

/// Chooses the program's grid, places the axes that go to it, and runs `lowerBody` there.
void lowerOnGrid(Context& context, const std::function<void()>& lowerBody);
/// One dimension of the source's grid.
ValueId gridSize(Context& context, int dimension);

} // namespace tilescope::tile
