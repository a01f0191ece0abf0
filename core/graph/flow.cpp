#include "core/graph/flow.h"

#include "core/graph/collapse.h"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace tilescope::graph {
namespace {

using Kind = Drawing::Kind;

constexpr size_t longestAbsorbed = 34;

} // namespace

Flow::Flow(std::vector<std::string> names, std::vector<int> uses) : uses_(std::move(uses)) {
  for (std::string& name : names) values_.push_back({std::move(name)});
}

const std::string& Flow::text(int32_t value) {
  if (values_[value].text.empty()) values_[value].text = fmt::format("%{}", unnamed_++);
  return values_[value].text;
}

std::string Flow::term(int32_t value, int allowedLooseness) {
  return values_[value].looseness > allowedLooseness ? "(" + text(value) + ")" : text(value);
}

std::string Flow::list(std::span<const int32_t> values) {
  std::string joined;
  for (const int32_t value : values) joined += (joined.empty() ? "" : ", ") + text(value);
  return joined;
}

bool Flow::absorbs(const FlowOp& op, const Drawing& drawing) {
  if (drawing.kind != Kind::Leaf && drawing.kind != Kind::Small) return false;
  Value& result = values_[op.results.front()];
  const bool fits =
      uses_[op.results.front()] == 1 && result.text.empty() && drawing.node.title.size() <= longestAbsorbed;
  if (drawing.kind == Kind::Small && !fits) return false;
  result = {drawing.node.title, drawing.looseness, {}, drawing.kind == Kind::Small ? op.lines : std::vector<int>()};
  for (const int32_t operand : op.operands) {
    mergeInto(result.makers, values_[operand].makers);
    mergeInto(result.lines, values_[operand].lines);
  }
  return true;
}

void Flow::add(const FlowOp& op, const Drawing& drawing) {
  if (drawing.kind == Kind::Yield) return yield(op.operands);
  if (absorbs(op, drawing) || joinsHead(op, drawing)) return;

  const int place = std::ssize(graph_.nodes);
  const bool opens = drawing.kind >= Kind::Branch && drawing.kind <= Kind::CountedLoop;
  depths_.push_back(0);
  order(place, drawing);
  if (opens || drawing.kind == Kind::Barrier) goOnBelow(runStart_);
  Node node = drawing.node;
  node.cluster = cluster_;
  node.lines = op.lines;
  if (!opens && !op.results.empty()) node.detail = list(op.results) + ": " + node.detail;
  for (const int32_t operand : op.operands) {
    mergeInto(node.lines, values_[operand].lines);
    for (const int maker : values_[operand].makers) link(maker, place, Edge::Kind::Data);
  }
  if (anchor_ >= 0 && depths_[place] <= depths_[anchor_]) link(anchor_, place, Edge::Kind::Order);
  graph_.nodes.push_back(std::move(node));
  if (drawing.kind == Kind::Barrier) goOnBelow(place);

  if (drawing.kind == Kind::Exit) leaveWith(op.operands.subspan(1));
  if (opens) return owners_.push_back({drawing.kind, op.results, place, cluster_});
  for (const int32_t result : op.results) values_[result].makers = {place};
}

/// A test with which a loop begins is drawn as its head.
bool Flow::joinsHead(const FlowOp& op, const Drawing& drawing) {
  const int head = std::ssize(graph_.nodes) - 1;
  if (drawing.kind != Kind::Exit || owners_.back().head != head) return false;
  const Value& condition = values_[op.operands.front()];
  graph_.nodes[head].title = drawing.node.title;
  mergeInto(graph_.nodes[head].lines, op.lines);
  for (const int maker : condition.makers)
    if (maker != head) link(maker, head, Edge::Kind::Data);
  leaveWith(op.operands.subspan(1));
  return true;
}

void Flow::link(int from, int to, Edge::Kind kind) {
  graph_.edges.push_back({from, to, kind});
  depths_[to] = std::max(depths_[to], depths_[from] + 1);
}

void Flow::goOnBelow(int first) {
  const int end = std::ssize(graph_.nodes);
  for (int node = first; node < end; ++node)
    if (anchor_ < 0 || depths_[node] >= depths_[anchor_]) anchor_ = node;
  runStart_ = end;
}

/// Only within a run: an earlier one stands above it anyway.
void Flow::order(int node, const Drawing& drawing) {
  const bool touches = drawing.kind == Kind::Reads || drawing.kind == Kind::Writes;
  for (const auto& [buffer, writer] : lastWrite_)
    if (writer >= runStart_ && (drawing.kind == Kind::Barrier || (touches && buffer == drawing.buffer)))
      link(writer, node, Edge::Kind::Order);
  if (drawing.kind == Kind::Writes) lastWrite_[drawing.buffer] = node;
}

void Flow::leaveWith(std::span<const int32_t> values) {
  const Owner& owner = owners_.back();
  for (size_t at = 0; at < values.size() && at < owner.results.size(); ++at) {
    const std::vector<int>& makers = values_[values[at]].makers;
    mergeInto(values_[owner.results[at]].makers, makers.empty() ? std::vector{owner.head} : makers);
  }
}

void Flow::yield(std::span<const int32_t> values) {
  if (owners_.empty()) return;
  const Owner& owner = owners_.back();
  if (owner.kind != Kind::Loop) leaveWith(values);
  if (owner.kind == Kind::Branch) return;
  for (const int32_t value : values)
    for (const int maker : values_[value].makers)
      if (maker > owner.head) graph_.edges.push_back({maker, owner.head, Edge::Kind::Carried});
}

void Flow::enter(std::span<const int32_t> arguments) {
  Owner& owner = owners_.back();
  Node& head = graph_.nodes[owner.head];
  const std::string word = owner.regions++ > 0 ? "else" : head.title.substr(0, head.title.find(' '));
  graph_.clusters.push_back(
      {head.lines.empty() ? word : fmt::format("{}, line {}", word, head.lines.front()), owner.outside});
  cluster_ = std::ssize(graph_.clusters) - 1;
  if (owner.regions == 1) head.cluster = cluster_;
  anchor_ = owner.head;
  runStart_ = std::ssize(graph_.nodes);
  for (const int32_t argument : arguments) values_[argument].makers = {owner.head};
  const auto carried = arguments.subspan(owner.kind == Kind::CountedLoop ? 1 : 0);
  if (!carried.empty()) head.detail += (head.detail.empty() ? "carries " : ", carries ") + list(carried);
}

void Flow::leave() { cluster_ = owners_.back().outside; }

void Flow::close() {
  goOnBelow(owners_.back().head);
  owners_.pop_back();
}

Graph Flow::finish(std::string name) && {
  graph_.name = std::move(name);
  tidyEdges(graph_);
  groupLongRuns(graph_);
  return std::move(graph_);
}

std::string constantText(ScalarType type, uint64_t bits, bool isUnsigned) {
  if (type == ScalarType::I1) return bits != 0 ? "true" : "false";
  if (isFloat(type)) return fmt::format("{:g}", decodeFloat(type, bits));
  return isUnsigned ? std::to_string(bits) : std::to_string(signExtend(type, bits));
}

std::string countedLoopText(int32_t counter, std::span<const int32_t> bounds, Flow& flow) {
  const std::string range = flow.list(flow.text(bounds.back()) == "1" ? bounds.first(2) : bounds);
  return fmt::format("for {} in range({})", flow.text(counter), range);
}

Drawing infixDrawing(Kind kind, std::string_view symbol, std::span<const int32_t> operands, Flow& flow) {
  const bool isProduct = symbol.starts_with('*') || symbol.starts_with('/') || symbol == "%";
  const int looseness = isProduct ? 1 : symbol == "+" || symbol == "-" ? 2 : 3;
  const std::string left = flow.term(operands[0], std::min(looseness, 2));
  return {kind, {fmt::format("{} {} {}", left, symbol, flow.term(operands[1], looseness - 1))}, 0, looseness};
}

} // namespace tilescope::graph
