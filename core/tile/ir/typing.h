#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// What is wrong with the types of one op of `body`, if anything. `body` is the program or one of its functions, and
/// the op's values exist. The types of what regions take and yield are the verifier's business.
std::optional<std::string> typeError(const Program& program, const Body& body, const Op& op);

} // namespace tilescope::tile
