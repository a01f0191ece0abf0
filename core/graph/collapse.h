#pragma once

#include "core/graph/graph.h"

#include <set>

namespace tilescope::graph {

/// Clusters that are each drawn as one node.
using ClusterSet = std::set<int>;

/// Groups the members of each long region into clusters, so that straight-line code can be collapsed too.
void groupLongRuns(Graph& graph);

/// The clusters to collapse so that a graph has about `nodes` nodes at most. Outer clusters are expanded first.
ClusterSet collapseToFit(const Graph& graph, int nodes = 48);
/// Expands the clusters around a node.
void expandTo(const Graph& graph, int node, ClusterSet& collapsed);

struct CollapsedGraph {
  Graph graph;             ///< It keeps every cluster's number; the collapsed ones are empty.
  std::vector<int> nodeOf; ///< For each node of the whole graph, the one that shows or hides it.
};

CollapsedGraph collapse(const Graph& graph, const ClusterSet& collapsed);

/// The nodes whose text contains `text`, whatever its case.
std::vector<int> findNodes(const Graph& graph, std::string_view text);

} // namespace tilescope::graph
