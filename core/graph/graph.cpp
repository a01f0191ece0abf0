#include "core/graph/graph.h"

#include <algorithm>
#include <array>
#include <set>

namespace tilescope::graph {
namespace {

struct RoleInfo {
  std::string_view name;
  uint32_t colour;
};

// The hues are Okabe and Ito's.
constexpr std::array<RoleInfo, 10> roles{{{"arithmetic", 0x7d8696},
                                          {"global memory", 0x0072b2},
                                          {"shared memory", 0xe69f00},
                                          {"local memory", 0xcc79a7},
                                          {"constant memory", 0x8c6d31},
                                          {"tile", 0x56b4e9},
                                          {"across threads", 0x009e73},
                                          {"synchronisation", 0xd55e00},
                                          {"control", 0x8062c6},
                                          {"collapsed", 0x7d8696}}};

} // namespace

std::string_view roleName(Role role) { return roles[static_cast<size_t>(role)].name; }

uint32_t roleColour(Role role) { return roles[static_cast<size_t>(role)].colour; }

void tidyEdges(Graph& graph) {
  std::erase_if(graph.edges, [](const Edge& edge) { return edge.from == edge.to; });
  std::ranges::sort(graph.edges);
  const auto repeats =
      std::ranges::unique(graph.edges, {}, [](const Edge& edge) { return std::pair(edge.from, edge.to); });
  graph.edges.erase(repeats.begin(), repeats.end());
}

void mergeInto(std::vector<int>& into, const std::vector<int>& numbers) {
  for (const int number : numbers) {
    const auto place = std::ranges::lower_bound(into, number);
    if (place == into.end() || *place != number) into.insert(place, number);
  }
}

std::vector<Role> rolesIn(const Graph& graph) {
  std::set<Role> found;
  for (const Node& node : graph.nodes) found.insert(node.role);
  return {found.begin(), found.end()};
}

} // namespace tilescope::graph
