#pragma once

#include "core/graph/graph.h"
#include "core/tile/ir/program.h"

namespace tilescope::graph {

/// "128x32 f16", or "f16" for a scalar.
std::string typeText(const tile::Type& type);
/// "reduce add", "load"
std::string verbOf(const tile::Op& op, const tile::Program& program);
/// Scratch stands in for shared memory.
Role roleOf(const tile::Argument& array);

} // namespace tilescope::graph
