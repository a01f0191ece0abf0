#include "core/graph/collapse.h"

#include <algorithm>
#include <cctype>
#include <deque>
#include <fmt/format.h>
#include <map>
#include <span>
#include <utility>

namespace tilescope::graph {
namespace {

constexpr size_t longestRun = 30;
constexpr size_t runsInGroup = 10;

/// A node, or a whole cluster, that stands directly in a cluster.
struct Member {
  int node = 0; ///< The first, of a cluster.
  int cluster = noCluster;
};

/// By cluster, in program order.
std::map<int, std::vector<Member>> membersOf(const Graph& graph) {
  std::map<int, std::vector<Member>> members;
  for (int node = 0; node < std::ssize(graph.nodes); ++node) {
    Member member{node};
    for (int owner = graph.nodes[node].cluster;; owner = graph.clusters[owner].parent) {
      std::vector<Member>& known = members[owner];
      known.push_back(member);
      if (known.size() > 1 || owner == noCluster) break;
      member.cluster = owner;
    }
  }
  return members;
}

std::string linesTitle(const std::vector<int>& lines) {
  if (lines.empty()) return "ops";
  return lines.size() == 1 ? fmt::format("line {}", lines.front())
                           : fmt::format("lines {}–{}", lines.front(), lines.back());
}

/// Copies the clusters in a new order, in which the groups also stand before their members.
class Grouper {
public:
  explicit Grouper(Graph& graph) : graph_(graph), members_(membersOf(graph)), old_(std::exchange(graph.clusters, {})) {}

  void run() { place(members_[noCluster], noCluster); }

private:
  int add(std::string title, int parent) {
    graph_.clusters.push_back({std::move(title), parent});
    return std::ssize(graph_.clusters) - 1;
  }

  void place(std::span<const Member> run, int owner) {
    if (run.size() > longestRun) return split(run, owner);
    for (const Member& member : run) {
      if (member.cluster == noCluster)
        graph_.nodes[member.node].cluster = owner;
      else
        place(members_[member.cluster], add(old_[member.cluster].title, owner));
    }
  }

  void split(std::span<const Member> run, int owner) {
    const size_t parts = std::min(runsInGroup, (2 * run.size() + longestRun - 1) / longestRun);
    for (size_t part = 0; part < parts; ++part) {
      const size_t first = run.size() * part / parts;
      const auto group = run.subspan(first, run.size() * (part + 1) / parts - first);
      std::vector<int> lines;
      for (const Member& member : group) mergeInto(lines, graph_.nodes[member.node].lines);
      place(group, add(linesTitle(lines), owner));
    }
  }

  Graph& graph_;
  std::map<int, std::vector<Member>> members_;
  std::vector<Cluster> old_;
};

} // namespace

void groupLongRuns(Graph& graph) { Grouper(graph).run(); }

ClusterSet collapseToFit(const Graph& graph, int nodes) {
  auto members = membersOf(graph);
  ClusterSet collapsed;
  for (int cluster = 0; cluster < std::ssize(graph.clusters); ++cluster) collapsed.insert(cluster);
  int64_t shown = 1;
  for (std::deque<int> waiting{noCluster}; !waiting.empty(); waiting.pop_front()) {
    const std::vector<Member>& inside = members[waiting.front()];
    if (waiting.front() != noCluster && shown + std::ssize(inside) - 1 > nodes) continue;
    shown += std::ssize(inside) - 1;
    collapsed.erase(waiting.front());
    for (const Member& member : inside)
      if (member.cluster != noCluster) waiting.push_back(member.cluster);
  }
  return collapsed;
}

void expandTo(const Graph& graph, int node, ClusterSet& collapsed) {
  for (int owner = graph.nodes[node].cluster; owner != noCluster; owner = graph.clusters[owner].parent)
    collapsed.erase(owner);
}

CollapsedGraph collapse(const Graph& graph, const ClusterSet& collapsed) {
  std::vector<int> hiddenBy(graph.clusters.size(), noCluster);
  for (int cluster = 0; cluster < std::ssize(graph.clusters); ++cluster) {
    const int parent = graph.clusters[cluster].parent;
    if (collapsed.contains(cluster)) hiddenBy[cluster] = cluster;
    if (parent != noCluster && hiddenBy[parent] != noCluster) hiddenBy[cluster] = hiddenBy[parent];
  }

  CollapsedGraph result{{.name = graph.name, .clusters = graph.clusters}, {}};
  std::vector<Node>& shown = result.graph.nodes;
  std::map<int, std::pair<int, int>> placeAndCount;
  for (const Node& node : graph.nodes) {
    const int hider = node.cluster == noCluster ? noCluster : hiddenBy[node.cluster];
    if (hider == noCluster) {
      result.nodeOf.push_back(std::ssize(shown));
      shown.push_back(node);
      continue;
    }
    auto& [place, count] = placeAndCount[hider];
    if (count++ == 0) {
      place = std::ssize(shown);
      const Cluster& cluster = graph.clusters[hider];
      shown.push_back({.title = cluster.title, .role = Role::Collapsed, .cluster = cluster.parent, .standsFor = hider});
    }
    shown[place].detail = fmt::format("+ {} node{}", count, count == 1 ? "" : "s");
    mergeInto(shown[place].lines, node.lines);
    result.nodeOf.push_back(place);
  }
  for (const Edge& edge : graph.edges)
    result.graph.edges.push_back({result.nodeOf[edge.from], result.nodeOf[edge.to], edge.kind});
  tidyEdges(result.graph);
  return result;
}

std::vector<int> findNodes(const Graph& graph, std::string_view text) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  const auto holds = [&](const std::string& whole) {
    return !std::ranges::search(whole, text, {}, lower, lower).empty();
  };
  std::vector<int> found;
  for (int node = 0; node < std::ssize(graph.nodes); ++node)
    if (holds(graph.nodes[node].title) || holds(graph.nodes[node].detail)) found.push_back(node);
  return found;
}

} // namespace tilescope::graph
