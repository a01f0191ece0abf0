#pragma once

#include "core/graph/graph.h"

#include <optional>
#include <stop_token>
#include <tl/expected.hpp>

namespace tilescope::graph {

/// In points, from the top left.
struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;
};

struct Route {
  std::vector<Point> curve; ///< From the edge's start: a point, then three for each cubic Bézier piece. May be empty.
  Point tip;                ///< Of the arrow, a little beyond the curve's end.
};

/// Each list runs parallel to the graph's.
struct Layout {
  std::vector<Box> nodes;
  std::vector<Route> edges;
  std::vector<std::optional<Box>> clusters; ///< An empty cluster has none.
};

/// Asks Graphviz. An error is a sentence for the user.
tl::expected<Layout, std::string> layOut(const Graph& graph, const std::stop_token& stop = {});

} // namespace tilescope::graph
