#include "core/graph/layout.h"

#include "core/graph/dot.h"
#include "core/graph/graphviz.h"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

namespace tilescope::graph {
namespace {

using nlohmann::json;

constexpr double pointsInInch = 72;

/// Every number in an attribute such as "e,43,36.175 43,86.8". Unlike strtod, this ignores the locale.
std::vector<double> numbersIn(const json& object, const char* attribute) {
  const std::string text = object.value(attribute, "");
  std::vector<double> numbers;
  for (const char* at = text.data(); at < text.data() + text.size(); ++at) {
    double number = 0;
    const auto [end, error] = std::from_chars(at, text.data() + text.size(), number);
    if (error != std::errc()) continue;
    numbers.push_back(number);
    at = end;
  }
  return numbers;
}

size_t numberIn(const json& object, const char* name) { return static_cast<size_t>(numbersIn(object, name).at(0)); }

Route routeOf(const json& edge, double top) {
  const std::vector<double> numbers = numbersIn(edge, "pos");
  if (numbers.size() < 10) return {};
  Route route{.tip = {numbers[0], top - numbers[1]}};
  for (size_t at = 2; at + 1 < numbers.size(); at += 2) route.curve.push_back({numbers[at], top - numbers[at + 1]});
  if (edge.value("dir", "") == "back") std::ranges::reverse(route.curve);
  return route;
}

Layout read(const Graph& graph, const json& drawn) {
  Layout layout{std::vector<Box>(graph.nodes.size()), std::vector<Route>(graph.edges.size()),
                std::vector<std::optional<Box>>(graph.clusters.size())};
  const double top = numbersIn(drawn, "bb").at(3);
  for (const json& object : drawn.at("objects")) {
    if (const std::vector<double> corners = numbersIn(object, "bb"); corners.size() == 4) {
      layout.clusters.at(numberIn(object, "name")) = {corners[0], top - corners[3], corners[2] - corners[0],
                                                      corners[3] - corners[1]};
    } else if (const std::vector<double> centre = numbersIn(object, "pos"); centre.size() == 2) {
      const double width = numbersIn(object, "width").at(0) * pointsInInch;
      const double height = numbersIn(object, "height").at(0) * pointsInInch;
      layout.nodes.at(numberIn(object, "name")) = {centre[0] - width / 2, top - centre[1] - height / 2, width, height};
    }
  }
  for (const json& edge : drawn.value("edges", json::array()))
    layout.edges.at(numberIn(edge, "id")) = routeOf(edge, top);
  return layout;
}

} // namespace

tl::expected<Layout, std::string> layOut(const Graph& graph, const std::stop_token& stop) {
  if (graph.nodes.empty()) return Layout{.clusters = std::vector<std::optional<Box>>(graph.clusters.size())};
  const auto text = runGraphviz(toDot(graph), "json0", stop);
  if (!text) return tl::make_unexpected(text.error());
  try {
    return read(graph, json::parse(*text));
  } catch (const std::exception&) {
    return tl::unexpected<std::string>("Graphviz's output could not be parsed.");
  }
}

} // namespace tilescope::graph
