#include "core/report/pictures.h"

#include "core/graph/dot.h"
#include "core/report/markup.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tilescope::report {
namespace {

using graph::Box;
using graph::Point;

constexpr double graphMargin = 4;
constexpr double arrowHalfWidth = 0.4; ///< As a share of its length.

constexpr Box plot{54, 6, 256, 160};
constexpr double tickGap = 58;
constexpr int legendSteps = 16;
constexpr size_t mostTooltips = 128;

std::string rectangle(const Box& box, std::string_view attributes, std::string_view tooltip = {}) {
  return fmt::format(R"(<rect x="{:.6g}" y="{:.6g}" width="{:.6g}" height="{:.6g}" {}{})", box.x, box.y, box.width,
                     box.height, attributes,
                     tooltip.empty() ? "/>" : "><title>" + htmlText(tooltip) + "</title></rect>");
}

std::string label(Point at, std::string_view style, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" class="{}">{}</text>)", at.x, at.y, style, htmlText(text));
}

std::string edgeSvg(const graph::Edge& edge, const graph::Route& route) {
  if (route.curve.empty()) return "";
  std::string path;
  for (size_t at = 0; at < route.curve.size(); ++at)
    path += fmt::format("{}{:.1f},{:.1f}", at == 0 ? 'M' : at == 1 ? 'C' : ' ', route.curve[at].x, route.curve[at].y);
  const Point end = route.curve.back();
  const Point side{(end.y - route.tip.y) * arrowHalfWidth, (route.tip.x - end.x) * arrowHalfWidth};
  using Kind = graph::Edge::Kind;
  return fmt::format(R"(<path class="{}" d="{}"/><polygon points="{:.1f},{:.1f} {:.1f},{:.1f} {:.1f},{:.1f}"/>)",
                     edge.kind == Kind::Data      ? "data"
                     : edge.kind == Kind::Carried ? "carried"
                                                  : "order",
                     path, route.tip.x, route.tip.y, end.x + side.x, end.y + side.y, end.x - side.x, end.y - side.y);
}

std::string nodeSvg(const graph::Node& node, const Box& box) {
  const double middle = box.x + box.width / 2;
  const bool hasDetail = !node.detail.empty();
  return fmt::format(R"(<g class="node{}" data-lines="{}" color="#{:06x}"><title>{}</title>{}{}{}</g>)",
                     node.isUniform ? " uniform" : "", fmt::join(node.lines, " "), graph::roleColour(node.role),
                     htmlText(hasDetail ? node.title + "\n" + node.detail : node.title), rectangle(box, R"(rx="4")"),
                     label({middle, box.y + 15}, "middle", graph::shortened(node.title)),
                     hasDetail ? label({middle, box.y + 28}, "middle quiet", graph::shortened(node.detail)) : "");
}

std::string fillOf(const heatmap::Heatmap& map, double heat) {
  return fmt::format(R"(fill="#{:06x}")", map.colourAt(heat));
}

std::string cellsSvg(const heatmap::Heatmap& map) {
  const bool hasTooltips = map.cells.size() <= mostTooltips;
  const double across = plot.width / map.columns;
  const double down = plot.height / map.rows;
  std::string svg;
  for (auto cell = map.cells.begin(); cell != map.cells.end();) {
    const heatmap::Cell& first = *cell;
    double width = first.width;
    // Without tooltips, equal neighbours are one rectangle.
    for (++cell; !hasTooltips && cell != map.cells.end() && cell->row == first.row && cell->value == first.value &&
                 cell->column == first.column + width;
         ++cell)
      width += cell->width;
    svg += rectangle({plot.x + first.column * across, plot.y + first.row * down, std::max(width * across, 2.0), down},
                     fillOf(map, map.heatOf(first)), hasTooltips ? first.text : "");
  }
  return svg;
}

std::string axesSvg(const heatmap::Heatmap& map) {
  const double bottom = plot.y + plot.height;
  std::string svg;
  double freeFrom = 0;
  for (const heatmap::Tick& tick : map.columnTicks) {
    const double x = plot.x + tick.at * plot.width / map.columns;
    // A tick between two columns is the edge of a sector.
    if (tick.at == std::floor(tick.at)) svg += fmt::format(R"(<path d="M{:.1f},{}V{}"/>)", x, plot.y, bottom);
    if (x < freeFrom) continue;
    svg += label({x, bottom + 13}, "middle", tick.label);
    freeFrom = x + tickGap - 3;
  }
  for (const heatmap::Tick& tick : map.rowTicks)
    svg += label({plot.x - 4, plot.y + tick.at * plot.height / map.rows + 4}, "end", tick.label);
  return svg + label({plot.x + plot.width / 2, bottom + 27}, "middle", map.across) +
         fmt::format(R"svg(<g transform="rotate(-90)">{}</g>)svg",
                     label({-plot.y - plot.height / 2, 24}, "middle", map.down));
}

std::string legendSvg(const heatmap::Heatmap& map) {
  const double top = plot.y + plot.height + 36;
  const double step = plot.width / legendSteps;
  std::string svg;
  for (int at = 0; at < legendSteps; ++at)
    svg += rectangle({plot.x + at * step, top, step, 6}, fillOf(map, at / (legendSteps - 1.0)));
  return svg + label({plot.x, top + 19}, "start", fmt::format("{:g}", map.low)) +
         label({plot.x + plot.width / 2, top + 19}, "middle", map.unit) +
         label({plot.x + plot.width, top + 19}, "end", fmt::format("{:g}", map.high));
}

} // namespace

std::string graphSvg(const graph::Graph& graph, const graph::Layout& layout, std::string_view title) {
  Point size;
  const auto take = [&](const Box& box) {
    size = {std::max(size.x, box.x + box.width), std::max(size.y, box.y + box.height)};
  };
  std::string svg;
  for (size_t at = 0; at < graph.clusters.size(); ++at) {
    const auto& box = layout.clusters[at];
    if (!box) continue;
    take(*box);
    svg += rectangle(*box, R"(class="cluster" rx="6")") +
           label({box->x + 8, box->y + 15}, "quiet", graph::shortened(graph.clusters[at].title));
  }
  for (size_t at = 0; at < graph.edges.size(); ++at) {
    for (const Point& point : layout.edges[at].curve) take({point.x, point.y});
    svg += edgeSvg(graph.edges[at], layout.edges[at]);
  }
  for (size_t at = 0; at < graph.nodes.size(); ++at) {
    take(layout.nodes[at]);
    svg += nodeSvg(graph.nodes[at], layout.nodes[at]);
  }
  return fmt::format(
      R"(<svg class="graph" role="img" aria-label="{0}" width="{2:.0f}" viewBox="-{1} -{1} {2:.0f} {3:.0f}">{4}</svg>)",
      htmlText(title), graphMargin, size.x + 2 * graphMargin, size.y + 2 * graphMargin, svg);
}

std::string heatmapSvg(const heatmap::Heatmap& map) {
  return fmt::format(R"(<svg class="heatmap" role="img" aria-label="{}" viewBox="0 0 326 226">{}{}{}{}</svg>)",
                     htmlText(map.across + ": " + map.unit), rectangle(plot, R"(class="plot")"), axesSvg(map),
                     cellsSvg(map), legendSvg(map));
}

} // namespace tilescope::report
