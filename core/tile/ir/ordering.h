#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// The first access to an ordered array that tileiras might misplace, and why. The program is well formed otherwise.
std::optional<std::string> orderingError(const Program& program);

} // namespace tilescope::tile
