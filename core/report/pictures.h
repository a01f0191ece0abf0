#pragma once

#include "core/graph/layout.h"
#include "core/heatmap/heatmap.h"

// SVG elements for a page with resources/report/report.css, which colours them for light and dark.

namespace tilescope::report {

/// Each node has its source lines as `data-lines`.
std::string graphSvg(const graph::Graph& graph, const graph::Layout& layout, std::string_view title);
/// With its axes and legend. A cell's text is its tooltip, unless there are very many.
std::string heatmapSvg(const heatmap::Heatmap& map);

} // namespace tilescope::report
