#pragma once

#include "core/emit/layout.h"

namespace tilescope::emit {

/// Fills in `maybeConstant` and `foldsExactly`.
void findConstants(Layout& layout, const std::vector<tile::Argument>& arguments);

} // namespace tilescope::emit
