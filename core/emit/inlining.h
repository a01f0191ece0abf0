#pragma once

#include "core/emit/layout.h"

namespace tilescope::emit {

/// Fills in `isInlined`. A temporary is printed where it is used if that is one place in its own region, the expression
/// stays short, and no load in it moves past a write or a sync. A value with a name of its own keeps its variable.
void chooseInlining(Layout& layout);

} // namespace tilescope::emit
