#include "tests/random/generator/tree.h"

#include <algorithm>
#include <sstream>

namespace tilescope::random {
namespace {

using enum Node::Kind;

class Shrinker {
public:
  Shrinker(Node& root, const std::function<bool(const Node&)>& stillFails) : root_(root), stillFails_(stillFails) {}

  /// One pass over the statements below `node`, or over its expressions. Says whether anything changed.
  bool pass(Node& node, bool ofExpressions) {
    bool changed = false;
    while (ofExpressions ? simplify(node) : dropLines(node) || unwrap(node)) changed = true;
    for (Node& child : node.children) changed |= pass(child, ofExpressions);
    return changed;
  }

private:
  bool tryInPlaceOf(Node& node, Node other) {
    std::swap(node, other);
    if (stillFails_(root_)) return true;
    node = std::move(other);
    return false;
  }

  /// From the end, so that a declaration is tried after its uses.
  bool dropLines(Node& node) {
    bool changed = false;
    for (auto line = std::ssize(node.children) - 1; node.kind == Sequence && line >= 0; --line) {
      Node shorter = node;
      shorter.children.erase(shorter.children.begin() + line);
      changed |= tryInPlaceOf(node, std::move(shorter));
    }
    return changed;
  }

  bool unwrap(Node& node) {
    for (size_t at = 0; node.kind == Wrapper && at < node.children.size(); ++at)
      if (node.children[at].kind == Sequence && tryInPlaceOf(node, node.children[at])) return true;
    return false;
  }

  bool simplify(Node& node) {
    if (node.kind != Expression) return false;
    for (const char* number : {"0", "1"})
      if (tryInPlaceOf(node, (node.type == "int" ? "" : "(" + node.type + ")") + number)) return true;
    for (size_t at = 0; at < node.children.size(); ++at)
      if (node.children[at].type == node.type && tryInPlaceOf(node, node.children[at])) return true;
    return false;
  }

  Node& root_;
  const std::function<bool(const Node&)>& stillFails_;
};

} // namespace

Node::Node(std::string text, std::vector<Node> children, Kind kind, std::string type)
    : text(std::move(text)), children(std::move(children)), kind(kind), type(std::move(type)) {
  // A child that fills no hole is dropped, or shrinking would try it in vain.
  for (size_t hole = 0; kind != Sequence && hole < this->children.size(); ++hole)
    if (this->text.find("$" + std::to_string(hole)) == std::string::npos) this->children[hole] = "";
}

std::string render(const Node& node) {
  std::string text;
  if (node.kind == Sequence)
    for (const Node& line : node.children) text += render(line) + "\n";
  for (size_t at = 0; at < node.text.size(); ++at) {
    if (node.text[at] == '$')
      text += render(node.children.at(node.text[++at] - '0'));
    else
      text += node.text[at];
  }
  return text;
}

std::string sourceText(const Node& root) {
  std::istringstream lines(render(root));
  std::string text;
  int64_t depth = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.empty()) continue;
    text.append(2 * (depth - (line[0] == '}' ? 1 : 0)), ' ').append(line).append("\n");
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
  }
  return text;
}

Node shrink(Node root, const std::function<bool(const Node&)>& stillFails) {
  Shrinker shrinker(root, stillFails);
  while (shrinker.pass(root, false) || shrinker.pass(root, true)) continue;
  return root;
}

} // namespace tilescope::random
