#pragma once

#include "core/emit/layout.h"
#include "core/emit/names.h"

namespace tilescope::emit {

/// Fills in `variables`; those of the arguments are given. Values that are never live together share a variable if
/// one is copied to the other or they have one name, so a source variable stays one variable wherever it can.
void assignVariables(Layout& layout, Names& names);

} // namespace tilescope::emit
