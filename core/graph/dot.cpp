#include "core/graph/dot.h"

#include "core/base/utf8.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace tilescope::graph {
namespace {

constexpr size_t longestLabel = 40;
constexpr double pointsInInch = 72;

/// Graphviz reads backslashes and HTML entities even in a quoted label.
std::string escaped(const std::string& text) {
  std::string out;
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') out += '\\';
    out += static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;
    if (byte == '&') out += "amp;";
  }
  return out;
}

std::string washOf(uint32_t colour) {
  const auto pale = [&](int shift) { return ((colour >> shift & 0xff) + 5 * 0xff) / 6; };
  return fmt::format("#{:02x}{:02x}{:02x}", pale(16), pale(8), pale(0));
}

std::string nodeText(const Node& node) {
  const std::string title = shortened(node.title);
  const std::string detail = shortened(node.detail);
  const auto letters = static_cast<int>(std::max(characterCount(title), characterCount(detail)));
  const uint32_t colour = roleColour(node.role);
  const bool isPlain = node.role == Role::Compute;
  return fmt::format(R"(label="{}{}{}" width={:.3f} height={:.3f} color="#{:06x}" fillcolor="{}"{}{})", escaped(title),
                     detail.empty() ? "" : "\\n", escaped(detail), (letters * labelPoints * 0.61 + 16) / pointsInInch,
                     (detail.empty() ? 22 : 35) / pointsInInch, colour, isPlain ? "#ffffff" : washOf(colour),
                     node.isUniform ? R"( style="rounded,filled,dashed")" : "",
                     node.role == Role::Collapsed ? " penwidth=2" : "");
}

class Writer {
public:
  explicit Writer(const Graph& graph) : graph_(graph) {
    for (int node = 0; node < std::ssize(graph.nodes); ++node) {
      nodes_[graph.nodes[node].cluster].push_back(node);
      for (int owner = graph.nodes[node].cluster; owner != noCluster; owner = graph.clusters[owner].parent) {
        std::vector<int>& siblings = clusters_[graph.clusters[owner].parent];
        if (std::ranges::find(siblings, owner) != siblings.end()) break;
        siblings.push_back(owner);
      }
    }
  }

  std::string write() && {
    text_ = fmt::format(R"(digraph "{0}" {{
  graph [fontname="monospace" fontsize={1} labeljust=l style=rounded color="#b9bfca" fontcolor="#646c7c"
         nodesep=0.18 ranksep=0.24 nslimit=8 newrank=true]
  node [fontname="monospace" fontsize={1} shape=box style="rounded,filled" fixedsize=true]
  edge [color="#646c7c" arrowsize=0.6]
)",
                        escaped(graph_.name), labelPoints);
    members(noCluster, 2);
    for (int place = 0; place < std::ssize(graph_.edges); ++place) {
      const Edge& edge = graph_.edges[place];
      // An edge back to an earlier node is written forwards, so that the ranks keep to program order.
      text_ += fmt::format("  n{} -> n{} [id=e{}{}{}]\n", std::min(edge.from, edge.to), std::max(edge.from, edge.to),
                           place, edge.from > edge.to ? " dir=back" : "", styleOf(edge.kind));
    }
    return text_ + "}\n";
  }

private:
  static std::string_view styleOf(Edge::Kind kind) {
    if (kind == Edge::Kind::Data) return " weight=2";
    return kind == Edge::Kind::Carried ? " style=dashed" : " style=dotted";
  }

  void members(int owner, int indent) {
    for (const int node : nodes_[owner])
      text_ += fmt::format("{:{}}n{} [{}]\n", "", indent, node, nodeText(graph_.nodes[node]));
    for (const int cluster : clusters_[owner]) {
      text_ += fmt::format("{0:{1}}subgraph cluster_{2} {{\n{0:{1}}  label=\"{3}\"\n", "", indent, cluster,
                           escaped(shortened(graph_.clusters[cluster].title)));
      members(cluster, indent + 2);
      text_ += fmt::format("{:{}}}}\n", "", indent);
    }
  }

  const Graph& graph_;
  std::map<int, std::vector<int>> nodes_;
  std::map<int, std::vector<int>> clusters_;
  std::string text_;
};

} // namespace

std::string shortened(const std::string& text) {
  if (characterCount(text) <= longestLabel) return text;
  std::string_view rest = text;
  for (size_t kept = 1; kept < longestLabel; ++kept) takeCharacter(rest);
  return text.substr(0, text.size() - rest.size()) + "…";
}

std::string toDot(const Graph& graph) { return Writer(graph).write(); }

} // namespace tilescope::graph
