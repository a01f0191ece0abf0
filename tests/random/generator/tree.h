#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace tilescope::random {

/// A piece of CUDA text whose holes, `$0` to `$9`, are filled by its children. Each piece is valid for any value of
/// the expressions in it, so that they can be replaced.
struct Node {
  enum class Kind {
    Fixed,
    Expression, ///< May become 0, 1 or a child of its `type`.
    Sequence,   ///< Its children are lines, and any may be dropped.
    Wrapper     ///< A statement that may become one of its sequences.
  };

  Node(std::string text, std::vector<Node> children = {}, Kind kind = Kind::Fixed, std::string type = {});
  Node(const char* text) : text(text) {}
  Node(int number) : text(std::to_string(number)) {}
  static Node sequence(std::vector<Node> lines) { return {"", std::move(lines), Kind::Sequence}; }

  std::string text;
  std::vector<Node> children;
  Kind kind = Kind::Fixed;
  std::string type;
};

std::string render(const Node& node);
/// Rendered, and indented by its braces.
std::string sourceText(const Node& root);

/// A smaller tree for which `stillFails` holds, and in which no single step keeps it so.
Node shrink(Node root, const std::function<bool(const Node&)>& stillFails);

} // namespace tilescope::random
