#pragma once

#include "core/base/scalar_type.h"
#include "core/base/source.h"
#include "core/base/walk.h"
#include "core/graph/graph.h"

#include <map>
#include <span>

namespace tilescope::graph {

/// How an op of either IR is drawn.
struct Drawing {
  enum class Kind {
    Leaf,  ///< Always written into its users' text.
    Small, ///< Written into its user's text, if there is only one and the text stays short.
    Node,
    Reads, ///< Memory `buffer`.
    Writes,
    Barrier,
    Branch,
    Loop,        ///< The operands start the region's arguments.
    CountedLoop, ///< So do those after the third; the first argument is the counter.
    Exit,
    Yield
  };

  Kind kind = Kind::Node;
  Node node;
  int buffer = 0;
  int looseness = 0; ///< Of its operator: 0 for none, then products, sums, and all others.
};

/// An op without what only its own IR knows.
struct FlowOp {
  std::span<const int32_t> operands;
  std::span<const int32_t> results;
  std::vector<int> lines;
};

/// Builds the graph of a structured SSA body, as its ops and regions are given in program order.
class Flow {
public:
  /// For each value: its name, which may be empty, and how many operands it is.
  Flow(std::vector<std::string> names, std::vector<int> uses);

  /// How an op's text refers to a value: "acc", "%3" or "row * K + k".
  const std::string& text(int32_t value);
  /// The same, in brackets if its operator is looser than allowed.
  std::string term(int32_t value, int allowedLooseness = 0);
  int loosenessOf(int32_t value) const { return values_[value].looseness; }
  /// "a, b"
  std::string list(std::span<const int32_t> values);

  void add(const FlowOp& op, const Drawing& drawing);
  /// Starts a region of the last Branch or Loop that is still open.
  void enter(std::span<const int32_t> arguments);
  void leave();
  /// After the last region of a Branch or Loop.
  void close();
  Graph finish(std::string name) &&;

private:
  struct Value {
    std::string text;
    int looseness = 0;
    std::vector<int> makers; ///< Several, after a branch or where the value is written into its user.
    std::vector<int> lines;  ///< Of the ops that are written into the text.
  };

  struct Owner {
    Drawing::Kind kind;
    std::span<const int32_t> results;
    int head = 0;
    int outside = noCluster;
    int regions = 0;
  };

  bool absorbs(const FlowOp& op, const Drawing& drawing);
  void leaveWith(std::span<const int32_t> values);
  void yield(std::span<const int32_t> values);
  void order(int node, const Drawing& drawing);
  void link(int from, int to, Edge::Kind kind);
  bool joinsHead(const FlowOp& op, const Drawing& drawing);
  /// What comes next stands below all nodes from `first` on.
  void goOnBelow(int first);

  Graph graph_;
  std::vector<Value> values_;
  std::vector<int> uses_;
  int unnamed_ = 0;
  int cluster_ = noCluster;
  std::vector<Owner> owners_;
  std::map<int, int> lastWrite_; ///< By buffer.
  // Regions and barriers cut the nodes into runs, which stand one below another, as they do in the source.
  std::vector<int> depths_; ///< By node: the longest path to it.
  int anchor_ = -1;         ///< The node below which the current run stands.
  int runStart_ = 0;
};

std::string constantText(ScalarType type, uint64_t bits, bool isUnsigned);
/// "for k in range(0, K)", from the start, the end and the step of either IR's `for`.
std::string countedLoopText(int32_t counter, std::span<const int32_t> bounds, Flow& flow);
/// "a + b"
Drawing infixDrawing(Drawing::Kind kind, std::string_view symbol, std::span<const int32_t> operands, Flow& flow);

/// Walks a body of either IR. `draw(op, flow)` gives an op's Drawing.
template <class Body, class Draw>
Graph flowGraph(const Body& body, std::string name, const Draw& draw) {
  std::vector<std::string> names;
  names.reserve(body.values.size());
  for (const auto& value : body.values) names.push_back(value.name);
  std::vector<int> uses(body.values.size());
  walk(body.region, [&](const auto& op) {
    for (const int32_t operand : op.operands) ++uses[operand];
  });

  Flow flow(std::move(names), std::move(uses));
  const auto visit = [&](const auto& self, const auto& region) -> void {
    for (const auto& op : region.ops) {
      flow.add({op.operands, op.results, userLines(op.origins)}, draw(op, flow));
      for (const auto& nested : op.regions) {
        flow.enter(nested.arguments);
        self(self, nested);
        flow.leave();
      }
      if (!op.regions.empty()) flow.close();
    }
  };
  visit(visit, body.region);
  return std::move(flow).finish(std::move(name));
}

} // namespace tilescope::graph
