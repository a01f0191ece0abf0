// Blocks, jumps, checks and the statements that are expressions.
#include "core/emit/python_text.h"
#include "core/port/host/translator.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope::port {
namespace {

using host::Kind;
using host::Node;

bool isEmpty(const Node& node) {
  return node.kind == Kind::Nothing || (node.kind == Kind::Block && std::ranges::all_of(node.children, isEmpty));
}

/// As pybind11 translates an exception.
std::string_view errorFor(const std::string& exception) {
  static const std::set<std::string> ofValues{"std::invalid_argument", "std::domain_error", "std::length_error",
                                              "std::range_error"};
  return ofValues.contains(exception) ? "ValueError" : exception == "std::out_of_range" ? "IndexError" : "RuntimeError";
}

/// The check at the start of `check << a << b`, and the rest in `parts`.
const Node* checkBefore(const Node& node, std::vector<Node>& parts) {
  if (node.kind == Kind::Check) return &node;
  if (node.kind != Kind::Library || node.text != "operator<<") return nullptr;
  parts.insert(parts.begin(), node.right());
  return checkBefore(node.left(), parts);
}

} // namespace

void Translator::hoist(std::string text) {
  if (conditions_ > 0) refuse("an effect within `&&`, `||` or `?:` cannot be ported");
  add(std::move(text));
}

Code Translator::captured(const std::function<void()>& write) {
  const Setting out(out_, {});
  const Setting depth(depth_, 0);
  const Setting names(names_, names_);
  const Setting commented(commented_, commented_);
  write();
  return std::move(out_);
}

Code Translator::nested(const Node& node, Tail tail) {
  return captured([&] { statement(node, tail); });
}

void Translator::addComments(const Node& node) {
  const SourceRange& range = node.range;
  if (own_.unit != &unit_ || range.file != own_.function->range.file || range.line <= commented_) return;
  const bool holdsStatements =
      host::anyNode(node, [](const Node& inner) { return inner.kind == Kind::Block || inner.kind == Kind::Lambda; }) ||
      node.kind == Kind::If || node.kind == Kind::Loop;
  commented_ = holdsStatements ? range.line : range.endLine;
  addComments(modules_.commentsOf(unit_, range.file).around(range.line, commented_));
}

void Translator::addComments(const Comments::Text& text) {
  for (const std::string& line : text) out_.push_back({.text = line, .depth = depth_, .is = Line::Is::Comment});
}

void Translator::statement(const Node& node, Tail tail) {
  if (node.range.line > 0) reached_ = node.range;
  addComments(node);
  const size_t start = out_.size();
  const int depth = depth_;
  try {
    try {
      plainStatement(node, tail);
    } catch (const std::logic_error&) { // The prelude lets a library call have any arguments.
      refuse("this statement has a form that cannot be ported");
    }
  } catch (const Obstacle& obstacle) {
    const SourceRange& range = obstacle.range.line > 0 ? obstacle.range : node.range.line > 0 ? node.range : reached_;
    const Gap gap = unit_.gapAt(range, obstacle.reason);
    out_.resize(start);
    depth_ = depth;
    add("raise " + emit::callOf("NotImplementedError", {quoted(gap.message()).text}));
    if (!std::exchange(hasGap_, true) || !obstacle.mayFollowAnother) modules_.noteGap(own_, gap);
    // Later statements are not reached, but should not be reported for the lack of the variable.
    if (node.kind == Kind::Declare) add(declare(node).name + " = None");
  }
}

void Translator::statements(Nodes nodes, Tail tail) {
  const auto isLast = [&](size_t at, bool overBreak) {
    const auto next = std::find_if_not(nodes.begin() + static_cast<std::ptrdiff_t>(at) + 1, nodes.end(), isEmpty);
    return next == nodes.end() || (overBreak && next->kind == Kind::Break && jumps_.isInCase);
  };
  for (size_t at = 0; at < nodes.size(); ++at) {
    statement(nodes[at], {tail.ofLambda && isLast(at, true), tail.ofCase && isLast(at, true)});
    const Kind kind = nodes[at].kind;
    const auto hasLabel = [](const Node& node) {
      return host::anyNode(node, [](const Node& it) { return it.kind == Kind::Label; });
    };
    if ((kind == Kind::Return || kind == Kind::Break || kind == Kind::Continue) &&
        std::ranges::none_of(nodes, hasLabel))
      return;
  }
}

void Translator::plainStatement(const Node& node, Tail tail) {
  switch (node.kind) {
  case Kind::Nothing: return;
  case Kind::Block:
    if (node.number == 0) return statements(node.children, tail);
    return append(out_, captured([&] {
                    if (node.children.size() != 3 || !countedLoop(node.children.front(), node.children.back()))
                      statements(node.children, tail);
                  }),
                  depth_);
  case Kind::Declare: return declaration(node);
  case Kind::If: return ifStatement(node, tail);
  case Kind::Switch:
  case Kind::Dispatch: return switchStatement(node, tail);
  case Kind::Loop:
    // As a macro wraps its statements.
    if (node.number == host::TestsLast && isPure(node.condition()) && conditional(node.condition()).value == 0 &&
        !leavesLoop(node.body()))
      return append(out_, nested(node.body(), tail), depth_);
    return loop(node);
  case Kind::Return: return returnStatement(node, tail);
  case Kind::Break:
    if (jumps_.isInCase && !tail.ofCase) refuse("a `break` before the end of its case cannot be ported");
    if (!jumps_.isInCase) add("break");
    return;
  case Kind::Continue: return continueStatement();
  case Kind::Label:
    // Each `goto` is refused, so only a case can lead here.
    if (node.text == "case") refuse("a case label within another statement cannot be ported");
    return;
  default: return evaluate(node);
  }
}

void Translator::evaluate(const Node& node) {
  if (std::vector<Node> parts; const Node* test = checkBefore(node, parts)) return check(*test, parts);
  if (node.kind == Kind::Assign) return assignment(node);
  if (node.kind == Kind::Inline && conditions_ == 0) return inLine(node.operand());
  if (node.kind == Kind::Select && conditions_ == 0)
    return ifStatement({.kind = Kind::If, .children = node.children}, {});
  if (node.kind == Kind::Binary && node.text == ",")
    return std::ranges::for_each(node.children, [&](auto& it) { evaluate(it); }), void();
  // A static variable is initialised by its first use.
  if (isPure(node) && node.kind != Kind::Method && node.kind != Kind::Global) return;
  const Expression result = expression(node);
  if (!result.value && result.text != "None") hoist(result.atEnd());
}

void Translator::inLine(const Node& body) {
  try {
    const Setting jumps(jumps_, {.isInLine = true});
    append(out_, nested(body, {.ofLambda = true}), depth_);
    return;
  } catch (const EarlyReturn&) {
    const Expression function = nestedFunction("body", {}, body);
    add(function.text + "()");
  }
}

void Translator::returnStatement(const Node& node, Tail tail) {
  const Node& value = node.operand();
  if (jumps_.isInLine) return tail.ofLambda ? evaluate(value) : throw EarlyReturn{};
  if (value.kind == Kind::Nothing || sortOf(value) == Sort::Void) {
    evaluate(value);
    return add("return");
  }
  if (value.kind == Kind::Inline) {
    const Setting jumps(jumps_, {});
    return append(out_, nested(value.operand(), {}), depth_);
  }
  const bool isLocal = value.kind == Kind::Variable && uses_.declared.contains(value.number);
  add("return " + (isLocal ? expression(value) : copied(value)).atEnd());
}

/// A part that cannot be translated must not keep the check from being made.
Texts Translator::messageParts(Nodes parts) {
  Texts texts;
  std::string literal;
  const auto flush = [&] {
    if (!literal.empty()) texts.push_back(quoted(std::exchange(literal, "")).text);
  };
  for (const Node& part : parts) {
    try {
      const Node& bare = withoutCasts(part);
      const std::string text = bare.kind == Kind::Text ? "" : conditional(bare).text;
      if (!text.empty()) flush(), texts.push_back(text);
      literal += text.empty() ? bare.text : "";
    } catch (const Obstacle&) {
      literal += "...";
    }
  }
  flush();
  return texts;
}

void Translator::check(const Node& node, Nodes moreParts) {
  const Expression condition = expression(node.condition());
  if (condition.value.value_or(0) != 0) return;
  Texts parts = messageParts(node.children.size() > 1 ? Nodes(node.children).subspan(1) : moreParts);
  if (parts.empty()) parts = {quoted(condition.value ? node.text : "Expected " + node.text + " to be true").text};
  const bool isLiteral = parts.size() == 1 && parts.at(0).starts_with('"');
  const std::string raise =
      "raise " + emit::callOf(errorFor(node.type.name), {isLiteral ? parts.front() : emit::callOf("joined", parts)});
  if (condition.value) return hoist(raise);
  if (isLiteral) return hoist(emit::callOf("check", {condition.text, parts.at(0)}));
  hoist("if " + negation(condition).atEnd() + ':');
  out_.push_back({raise, depth_ + 1});
}

} // namespace tilescope::port
