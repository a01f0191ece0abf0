#pragma once

#include "core/emit/layout.h"

namespace tilescope::emit {

/// For Helper::takesConstant. `earlier` are the helpers that the function may call.
bool takesConstant(const tile::Function& function, size_t argument, const std::vector<Helper>& earlier);

} // namespace tilescope::emit
