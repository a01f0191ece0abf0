#pragma once

#include "core/graph/graph.h"
#include "core/simt/kernel.h"
#include "core/tile/ir/program.h"

namespace tilescope::graph {

// An op is a node and a region is a cluster. Constants, arguments and unnamed index arithmetic that is used once are
// written into the text of the op that uses them.

Graph simtGraph(const simt::Kernel& kernel);
Graph tileGraph(const tile::Program& program, std::string name);

/// The tile configuration: the arrays, the tiles that are loaded from them, and the ops that reshape, reduce or
/// multiply those, with shapes and types. The elementwise ops between two such steps are one node.
Graph configurationGraph(const tile::Program& program, std::string name);

} // namespace tilescope::graph
