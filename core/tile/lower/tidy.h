#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// Leaves only what Python should show, with the same meaning: no conversion that changes nothing, no `if` that only
/// chooses a value,  and no value, carried or not, that nothing needs.
/// It is the last step of lowering, so the program that is verified and checked is the one that is printed.
void tidy(Program& program);

} // namespace tilescope::tile
