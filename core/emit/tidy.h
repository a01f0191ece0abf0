#pragma once

#include "core/tile/program.h"

namespace tilescope::emit {

/// Leaves only what Python should show, with the same meaning: no conversion that changes nothing, no `if` that only
/// chooses a value, no constant without a literal, and no value, carried or not, that nothing needs.
void tidy(tile::Body& body);

} // namespace tilescope::emit
