#pragma once

#include "core/graph/graph.h"

#include <set>

namespace tilescope::graph {

/// Clusters that are each drawn as one node.
using Folds = std::set<int>;

/// Puts the members of each long region into clusters of their own, so that straight-line code can fold too.
void groupLongRuns(Graph& graph);

/// The folds that keep a graph within about `nodes` nodes. Outer clusters open first.
Folds foldsToFit(const Graph& graph, int nodes = 48);
/// Opens the clusters round a node.
void unfoldTo(const Graph& graph, int node, Folds& folds);

struct FoldedGraph {
  Graph graph;             ///< It keeps every cluster's number; those that were folded are empty.
  std::vector<int> nodeOf; ///< For each node of the whole graph, the one that shows or hides it.
};

FoldedGraph fold(const Graph& graph, const Folds& folds);

/// The nodes whose text contains `text`, whatever its case.
std::vector<int> findNodes(const Graph& graph, std::string_view text);

} // namespace tilescope::graph
