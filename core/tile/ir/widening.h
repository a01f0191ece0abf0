#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// `wide` with the ops of `narrow`, if those are its own once fp16 or bf16 is read as fp32. The conversions that then
/// do nothing stay, so the two programs print alike but for their dtypes.
std::optional<Program> writtenLike(const Program& wide, const Program& narrow);

} // namespace tilescope::tile
