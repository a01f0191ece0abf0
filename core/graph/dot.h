#pragma once

#include "core/graph/graph.h"

namespace tilescope::graph {

/// Labels are in a monospaced font of this size, in points, whose letters are 0.6 as wide. The boxes fit that.
constexpr double labelPoints = 11;

/// A text as a node or cluster shows it: cut, with an ellipsis, where it is long.
std::string shortened(const std::string& text);

/// Graphviz's language. Node 7 is `n7`, cluster 2 is `cluster_2`, and edge 5 has the id `e5`.
std::string toDot(const Graph& graph);

} // namespace tilescope::graph
