#include "core/graph/collapse.h"
#include "core/graph/ir_graph.h"
#include "core/graph/tile_text.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace tilescope::graph {
namespace {

using namespace tile;

/// What a value is made from. Indices and masks, which come from no array, have no makers.
struct Strand {
  std::vector<int> makers;
  // Of the elementwise ops since the makers:
  std::vector<std::string> verbs;
  std::vector<int> lines;

  void add(const std::string& verb) {
    if (std::ranges::find(verbs, verb) == verbs.end()) verbs.push_back(verb);
  }

  void join(const Strand& other) {
    mergeInto(makers, other.makers);
    mergeInto(lines, other.lines);
    for (const std::string& verb : other.verbs) add(verb);
  }
};

/// Steps that are alike and stand between the same neighbours, as the loads of a stencil do, become one: "gather × 5".
Graph withTwinsJoined(Graph graph) {
  std::vector<std::vector<int>> neighbours(graph.nodes.size());
  for (const Edge& edge : graph.edges) {
    neighbours[edge.from].push_back(edge.to);
    neighbours[edge.to].push_back(~edge.from);
  }
  std::map<std::tuple<std::string, std::string, int, std::vector<int>>, int> places;
  std::vector<int> placeOf;
  std::vector<Node> joined;
  for (size_t at = 0; at < graph.nodes.size(); ++at) {
    const Node& node = graph.nodes[at];
    const auto [place, isNew] =
        places.try_emplace({node.title, node.detail, node.cluster, neighbours[at]}, std::ssize(joined));
    if (isNew) joined.push_back(node);
    placeOf.push_back(place->second);
    if (isNew) continue;
    joined[place->second].title = fmt::format("{} × {}", node.title, std::ranges::count(placeOf, place->second));
    mergeInto(joined[place->second].lines, node.lines);
  }
  graph.nodes = std::move(joined);
  for (Edge& edge : graph.edges) edge = {placeOf[edge.from], placeOf[edge.to], edge.kind};
  tidyEdges(graph);
  return graph;
}

class Builder {
public:
  explicit Builder(const Program& program) : program_(program), strands_(program.values.size()) {}

  Graph build(std::string name) && {
    visit(program_.region, {});
    graph_.name = std::move(name);
    tidyEdges(graph_);
    groupLongRuns(graph_);
    return std::move(graph_);
  }

private:
  int add(Node node, const std::vector<int>& makers) {
    for (const int maker : makers) graph_.edges.push_back({maker, static_cast<int>(graph_.nodes.size())});
    graph_.nodes.push_back(std::move(node));
    return std::ssize(graph_.nodes) - 1;
  }

  /// The nodes that give the values, once their elementwise ops have become nodes.
  std::vector<int> settle(const std::vector<ValueId>& values) {
    std::vector<int> makers;
    for (const ValueId value : values) {
      Strand& strand = strands_[value];
      if (!strand.verbs.empty()) {
        const Node node{fmt::format("{}", fmt::join(strand.verbs, ", ")),
                        typeText(program_.typeOf(value)),
                        Role::Compute,
                        false,
                        cluster_,
                        strand.lines};
        strand = {{add(node, strand.makers)}};
      }
      mergeInto(makers, strand.makers);
    }
    return makers;
  }

  int addArray(int argument) {
    const Argument& array = program_.arguments[argument];
    const std::string kind = array.kind == Argument::Kind::Scratch ? "scratch"
                             : array.view                          ? fmt::format("{}-D array", array.view->shape.size())
                                                                   : "flat array";
    return add({array.name, kind + " of " + typeText({array.dtype, {}}), roleOf(array)}, {});
  }

  void access(const Op& op) {
    const std::vector<int> lines = userLines(op.origins);
    std::vector<int> makers = settle(op.operands);
    const bool writes = writesArray(op.code);
    if (!writes && !arrays_.contains(op.target)) arrays_[op.target] = {addArray(op.target)};
    if (!writes) makers.push_back(arrays_[op.target].node);
    const Type& type = program_.typeOf(op.results.empty() ? op.operands.front() : op.result());
    const std::string shape = typeText({program_.arguments[op.target].dtype, type.shape});
    const std::string detail = (type.shape.empty() ? "one " : "tile ") + shape;
    const int tile = add({verbOf(op, program_), detail, Role::Tile, false, cluster_, lines}, makers);
    for (const ValueId result : op.results) strands_[result] = {{tile}};

    // What is written after a read is drawn as an array of its own, so that the graph flows one way.
    ArrayNode& array = arrays_[op.target];
    if (writes && !array.isOnlyWritten) array = {addArray(op.target)};
    array.isOnlyWritten = writes;
    if (writes) graph_.edges.push_back({tile, array.node});
    mergeInto(graph_.nodes[array.node].lines, lines);
  }

  void compute(const Op& op) {
    if (mixesLanes(op.code)) {
      const std::vector<int> makers = settle(op.operands);
      if (makers.empty()) return;
      const std::string detail = "to " + typeText(program_.typeOf(op.result()));
      const Node node{verbOf(op, program_), detail, Role::Collective, false, cluster_, userLines(op.origins)};
      strands_[op.result()] = {{add(node, makers)}};
      return;
    }
    Strand strand;
    for (const ValueId operand : op.operands) strand.join(strands_[operand]);
    if (!strand.makers.empty() && op.code != Opcode::Broadcast && op.code != Opcode::Reshape) {
      strand.add(verbOf(op, program_));
      mergeInto(strand.lines, userLines(op.origins));
    }
    for (const ValueId result : op.results) strands_[result] = strand;
  }

  /// The lists end alike: a loop's bounds and counter, and an exit's condition, come first.
  void pass(const std::vector<ValueId>& from, const std::vector<ValueId>& to) {
    settle(from);
    for (size_t back = 1; back <= std::min(from.size(), to.size()); ++back)
      strands_[to[to.size() - back]].join(strands_[from[from.size() - back]]);
  }

  void control(const Op& op) {
    const int outside = cluster_;
    if (op.code != Opcode::If) {
      pass(op.operands, op.regions.front().arguments);
      const int line = userRange(op.origins).line;
      graph_.clusters.push_back({line > 0 ? fmt::format("loop, line {}", line) : "loop", outside});
      cluster_ = std::ssize(graph_.clusters) - 1;
    }
    for (const Region& nested : op.regions) visit(nested, op.results);
    cluster_ = outside;
  }

  void visit(const Region& region, const std::vector<ValueId>& results) {
    for (const Op& op : region.ops) {
      if (op.code == Opcode::Yield || op.code == Opcode::ExitUnless)
        pass(op.operands, results);
      else if (!op.regions.empty())
        control(op);
      else if (accessesArray(op.code))
        access(op);
      else
        compute(op);
    }
  }

  struct ArrayNode {
    int node = 0;
    bool isOnlyWritten = false;
  };

  const Program& program_;
  std::vector<Strand> strands_;
  std::map<int, ArrayNode> arrays_;
  int cluster_ = noCluster;
  Graph graph_;
};

} // namespace

Graph configurationGraph(const Program& program, std::string name) {
  return withTwinsJoined(Builder(program).build(std::move(name)));
}

} // namespace tilescope::graph
