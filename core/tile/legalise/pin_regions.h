#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// cuda.tile hoists a loop or a branch out of the loop round it if only its bounds, or a region nested deeper still,
/// use what that loop varies, and then fails to compile. Such an op gets an operand that varies too.
void pinRegions(Program& program);

} // namespace tilescope::tile
