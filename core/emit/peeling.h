#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::emit {

/// The views that a kernel runs through, one tile for each block, if it depends on its block's index in no other way.
/// The launcher may then cut them before the last tile and launch each part by itself, since cuTile vectorises only
/// the accesses to a view whose length is a multiple of 16. Empty if that is not possible, or never needed.
std::vector<size_t> viewsToPeel(const tile::Program& program);

} // namespace tilescope::emit
