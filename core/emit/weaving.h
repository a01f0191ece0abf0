#pragma once

#include "core/emit/lines.h"
#include "core/emit/variation.h"

#include <algorithm>
#include <span>

// The statements of several instantiations are woven into one text, in which each runs exactly its own. A `Node` is a
// statement that some have alike: it has a `key`, the `members` that have it, and a `weight()`.

namespace tilescope::emit {

/// Adds nodes along their heaviest common subsequence with those so far. `absorb` merges what two hold.
template <class Node>
void align(std::vector<Node>& woven, std::vector<Node> added) {
  std::vector common(woven.size() + 1, std::vector<size_t>(added.size() + 1));
  const auto ifMatched = [&](size_t old, size_t own) {
    return woven[old].key == added[own].key ? common[old + 1][own + 1] + added[own].weight() : 0;
  };
  for (size_t old = woven.size(); old-- > 0;)
    for (size_t own = added.size(); own-- > 0;)
      common[old][own] = std::max({common[old + 1][own], common[old][own + 1], ifMatched(old, own)});
  std::vector<Node> result;
  for (size_t old = 0, own = 0; old < woven.size() || own < added.size();) {
    const bool hasBoth = old < woven.size() && own < added.size();
    if (hasBoth && common[old][own] > 0 && common[old][own] == ifMatched(old, own))
      result.emplace_back(std::move(woven[old++])).absorb(std::move(added[own++]));
    else if (old < woven.size() && (!hasBoth || common[old][own] == common[old + 1][own]))
      result.push_back(std::move(woven[old++]));
    else
      result.push_back(std::move(added[own++]));
  }
  woven = std::move(result);
}

/// Prints each node with `printNode(node, depth)`, under a test where only some of `reaching` have it. Gives
/// those tests.
template <class Node, class Print>
Texts printGuarded(const std::vector<Node>& nodes, const Members& reaching, const Variation& variation, int depth,
                   Lines& lines, const Print& printNode) {
  Texts tests;
  Members open = reaching; // Those that no branch of the current `if` has taken.
  for (auto first = nodes.begin(), end = first; first != nodes.end(); first = end) {
    const Members& own = first->members;
    end = std::find_if(first, nodes.end(), [&](const Node& node) { return node.members != own; });
    const bool isGuarded = own != reaching;
    if (!std::ranges::includes(open, own)) open = reaching;
    if (isGuarded && open == own)
      lines.code(depth, "else:");
    else if (isGuarded)
      lines.condition(depth, open == reaching ? "if" : "elif", tests.emplace_back(variation.test(own, open)));
    std::erase_if(open, [&](size_t member) { return std::ranges::binary_search(own, member); });
    for (const Node& node : std::span(first, end)) printNode(node, depth + (isGuarded ? 1 : 0));
  }
  return tests;
}

} // namespace tilescope::emit
