#include "core/emit/shared_launcher.h"

#include "core/emit/pattern.h"
#include "core/emit/weaving.h"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace tilescope::emit {
namespace {

/// A statement, or one term of an `if`'s condition, that some instantiations have alike.
struct Node {
  std::string key;
  Members members;
  std::vector<Pattern> patterns; ///< One for each member. An `if` has its terms instead.
  std::string comment;
  bool needsAll = true; ///< The terms are joined by `and`, and not by `or`.
  std::vector<Node> terms;
  std::vector<Node> body;

  size_t weight() const { return 1 + body.size(); }

  /// What is added comes from one instantiation, which is later than those so far.
  void absorb(Node more) {
    members.push_back(more.members.front());
    std::ranges::move(more.patterns, std::back_inserter(patterns));
    align(terms, std::move(more.terms));
    align(body, std::move(more.body));
  }
};

std::string withinAnd(const std::string& test) {
  return splitOutsideBrackets(test, " or ").size() > 1 ? '(' + test + ')' : test;
}

/// How many statements the two have alike, and how many they have together.
std::pair<size_t, size_t> overlapOf(const std::vector<Node>& nodes, size_t first, size_t second) {
  size_t common = 0, all = 0;
  for (const Node& node : nodes) {
    const bool inFirst = std::ranges::count(node.members, first) > 0,
               inSecond = std::ranges::count(node.members, second) > 0;
    const auto [innerCommon, innerAll] = overlapOf(node.body, first, second);
    common += innerCommon + (inFirst && inSecond ? 1 : 0);
    all += innerAll + (inFirst || inSecond ? 1 : 0);
  }
  return {common, all};
}

class Merger {
public:
  Merger(const Variation& variation, const std::map<std::string, std::string>& roles, std::string kernelVariable)
      : variation_(variation), roles_(roles), kernelVariable_(std::move(kernelVariable)) {}

  Lines merge(const std::vector<Lines>& bodies) && {
    // All convert their arguments alike. After that, only those that launch alike are woven together.
    std::vector<Node> start;
    std::vector<Family> families;
    for (size_t member = 0; member < bodies.size(); ++member) {
      std::span<const Unwrapped> rest(bodies[member].unwrapped());
      std::vector<Node> nodes = read(rest, member);
      const auto end =
          std::ranges::find_if(nodes, [](const Node& node) { return node.key.starts_with("if min(grid)"); });
      const auto cut = end == nodes.end() ? nodes.begin() : end + 1;
      align(start, std::vector(nodes.begin(), cut));
      nodes.erase(nodes.begin(), cut);
      const auto found = std::ranges::find_if(families, [&](const Family& family) {
        std::vector<Node> both = family.model;
        align(both, nodes);
        const auto [common, all] = overlapOf(both, family.members.front(), member);
        return common * 100 >= all * leastLikeness;
      });
      Family& family = found == families.end() ? families.emplace_back(Family{.model = nodes}) : *found;
      family.members.push_back(member);
      align(family.nodes, std::move(nodes));
    }
    Members open = variation_.all();
    print(start, open, 1);
    while (families.size() > 1) {
      const auto lengthOfTest = [&](const Family& family) { return variation_.test(family.members, open).size(); };
      const auto next = std::ranges::min_element(families, {}, lengthOfTest);
      lines_.condition(1, "if", variation_.test(next->members, open));
      print(next->nodes, next->members, 2);
      lines_.code(2, "return");
      std::erase_if(open, [&](size_t member) { return std::ranges::binary_search(next->members, member); });
      families.erase(next);
    }
    print(families.front().nodes, open, 1);
    return std::move(lines_);
  }

private:
  /// In percent. Below it, the tests on template arguments would be harder to read than a second copy.
  static constexpr size_t leastLikeness = 60;

  struct Family {
    Members members;
    std::vector<Node> model; ///< Those of the first member.
    std::vector<Node> nodes;
  };

  Node leaf(const std::string& code, size_t member) const {
    const Pattern pattern(code, [&](const std::string& name) { return roles_.contains(name); });
    return {pattern.shape(), {member}, {pattern}};
  }

  /// Takes the statements at the depth of the first.
  std::vector<Node> read(std::span<const Unwrapped>& rest, size_t member) const {
    std::vector<Node> nodes;
    for (const int depth = rest.front().depth; !rest.empty() && rest.front().depth == depth;) {
      const Unwrapped& line = rest.front();
      rest = rest.subspan(1);
      Node& node = nodes.emplace_back(leaf(line.text, member));
      node.comment = line.comment;
      if (!line.text.starts_with("if ")) continue;
      node.body = read(rest, member);
      std::string_view condition = std::string_view(line.text).substr(3, line.text.size() - 4);
      if (condition.starts_with('(') && splitOutsideBrackets(condition, " ").size() == 1 && condition.ends_with(')'))
        condition = condition.substr(1, condition.size() - 2);
      Texts terms = splitOutsideBrackets(condition, " or ");
      node.needsAll = terms.size() == 1;
      if (node.needsAll) terms = splitOutsideBrackets(condition, " and ");
      for (const std::string& term : terms) node.terms.push_back(leaf(term, member));
      // Branches that launch kernels for the same purpose belong together, however their tests differ.
      if (const auto role = roleIn(node.body))
        node.key = fmt::format("if {} {}", node.needsAll, *role);
      else
        node.key += node.body.front().key;
    }
    return nodes;
  }

  std::optional<std::string> roleIn(const std::vector<Node>& nodes) const {
    for (const Node& node : nodes)
      for (const std::string& hole : node.patterns.front().holes())
        if (roles_.contains(hole)) return roles_.at(hole);
    return std::nullopt;
  }

  /// At a `depth`, the choice between tile kernels gets a statement of its own.
  std::string textOf(const Node& node, std::optional<int> depth = {}) {
    Texts expressions = node.patterns.front().holes();
    bool hasChosen = false;
    for (size_t hole = 0; hole < expressions.size(); ++hole) {
      Texts values;
      for (const Pattern& pattern : node.patterns) values.push_back(pattern.holes()[hole]);
      if (std::ranges::count(values, values.front()) == std::ssize(values)) continue;
      expressions[hole] = variation_.choose(node.members, values);
      if (!depth || !roles_.contains(values.front()) || std::exchange(hasChosen, true)) continue;
      const std::string choice = std::exchange(expressions[hole], kernelVariable_);
      const bool isLong = 4 * static_cast<size_t>(*depth) + kernelVariable_.size() + choice.size() + 3 > maxLineLength;
      lines_.code(*depth, kernelVariable_ + " = " + (isLong && !choice.starts_with('{') ? '(' + choice + ')' : choice));
    }
    const std::string text = node.patterns.front().filled(expressions);
    const Texts sides = splitOutsideBrackets(text, " = ");
    const bool mustWrap = depth && sides.size() == 2 && 4 * static_cast<size_t>(*depth) + text.size() > maxLineLength &&
                          splitOutsideBrackets(sides[1], " ").size() > 1;
    return mustWrap ? sides[0] + " = (" + sides[1] + ')' : text;
  }

  std::string conditionOf(const Node& branch) {
    Texts terms;
    for (const Node& term : branch.terms) {
      Members others;
      std::ranges::set_difference(branch.members, term.members, std::back_inserter(others));
      if (others.empty())
        terms.push_back(textOf(term));
      else if (branch.needsAll)
        terms.push_back(fmt::format("({} or {})", variation_.test(others, branch.members), textOf(term)));
      else
        terms.push_back(
            fmt::format("({} and {})", withinAnd(variation_.test(term.members, branch.members)), textOf(term)));
    }
    return fmt::format("{}", fmt::join(terms, branch.needsAll ? " and " : " or "));
  }

  void print(const std::vector<Node>& nodes, const Members& reaching, int outer) {
    printGuarded(nodes, reaching, variation_, outer, lines_, [&](const Node& node, int depth) {
      if (node.body.empty()) return lines_.code(depth, textOf(node, depth), {}, node.comment);
      lines_.condition(depth, "if", conditionOf(node), node.comment);
      print(node.body, node.members, depth + 1);
    });
  }

  const Variation& variation_;
  const std::map<std::string, std::string>& roles_;
  std::string kernelVariable_;
  Lines lines_;
};

} // namespace

Lines mergeLaunchers(const std::vector<Lines>& bodies, const Variation& variation,
                     const std::map<std::string, std::string>& roles, const std::string& kernelVariable) {
  return Merger(variation, roles, kernelVariable).merge(bodies);
}

} // namespace tilescope::emit
