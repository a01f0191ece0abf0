#include "core/emit/woven_kernels.h"

#include "core/base/diagnostic.h"
#include "core/emit/pattern.h"
#include "core/emit/python_text.h"
#include "core/emit/weaving.h"

#include <utility>

namespace tilescope::emit {
namespace {

/// A kernel joins others if this share of its statements is theirs too, and if that adds at most `mostAdded` of them,
/// with the tests. Beyond that, a second copy is easier to read.
constexpr double leastShared = 0.6, mostAdded = 0.75;

void join(Members& into, const Members& more) {
  into.insert(into.end(), more.begin(), more.end());
  std::ranges::sort(into);
}

/// A statement with the comments before it. An `if` has an arm for each of its branches, and a loop has one.
struct Node {
  struct Arm {
    std::vector<Unwrapped> head;
    std::vector<Node> body;
  };

  size_t key;
  Members members;
  std::vector<Arm> arms;

  size_t weight() const { return 1 + arms.front().body.size(); }

  void absorb(Node more) {
    join(members, more.members);
    for (size_t at = 0; at < arms.size(); ++at) align(arms[at].body, std::move(more.arms[at].body));
  }
};

struct Parameter {
  std::string key;      ///< Its text.
  std::string constant; ///< The template's parameter that it takes, if it is none of the program's.
  bool isArray;
  Members members;

  static size_t weight() { return 1; }
  void absorb(const Parameter& more) { join(members, more.members); }
};

bool isCode(const Unwrapped& line) { return line.kind == Unwrapped::Kind::Code; }

/// Kernels on their way to being one.
struct Draft {
  std::vector<const SharedKernel*> kernels;
  Members members;
  std::vector<Parameter> parameters;
  std::vector<Node> nodes;
  std::multiset<size_t> statements; ///< Of the first kernel.
  std::set<std::string> variables, otherNames;
};

class Weaver {
public:
  explicit Weaver(const Variation& variation) : variation_(variation) {}

  Draft read(const SharedKernel& kernel, const Lines& text) {
    Draft draft{.kernels = {&kernel}, .members = kernel.members, .variables = variablesIn(text)};
    std::span<const Unwrapped> rest(text.unwrapped());
    const auto head =
        std::ranges::find_if(rest, [](auto& line) { return isCode(line) && line.text.starts_with("def "); });
    const Texts parameters = parametersIn(head->text), constants = kernel.constants(variation_);
    const std::vector<tile::Argument>& arguments = kernel.written.arguments;
    for (size_t at = 0; at < parameters.size(); ++at)
      draft.parameters.push_back({parameters[at], at < arguments.size() ? "" : constants[at - arguments.size()],
                                  at < arguments.size() && arguments[at].isArray(), kernel.members});
    rest = rest.subspan(head - rest.begin() + 2); // The docstring follows the head.
    for (const Unwrapped& line : rest)
      if (isCode(line)) draft.otherNames.merge(identifiersIn(line.text));
    std::erase_if(draft.otherNames, [&](const std::string& name) { return draft.variables.contains(name); });
    draft.nodes = readBlock(rest, 1, draft);
    return draft;
  }

  /// Nothing if they would not be right, or not worth it, as one kernel.
  std::optional<Draft> joined(Draft draft, const Draft& more) const {
    const auto hides = [](const Draft& one, const Draft& other) {
      return std::ranges::any_of(one.variables, [&](auto& name) { return other.otherNames.contains(name); });
    };
    const auto isTaken = [&](size_t member) { return std::ranges::binary_search(draft.members, member); };
    if (hides(draft, more) || hides(more, draft) || std::ranges::any_of(more.members, isTaken)) return std::nullopt;
    const size_t before = lengthOf(draft);
    draft.kernels.push_back(more.kernels.front());
    join(draft.members, more.members);
    draft.variables.insert(more.variables.begin(), more.variables.end());
    draft.otherNames.insert(more.otherNames.begin(), more.otherNames.end());
    for (const Parameter& own : more.parameters)
      for (const Parameter& known : draft.parameters)
        if (own.key == known.key && (own.constant != known.constant || own.isArray != known.isArray))
          return std::nullopt;
    align(draft.parameters, more.parameters);
    align(draft.nodes, more.nodes);
    const auto added = static_cast<double>(lengthOf(draft) - before);
    if (added > mostAdded * static_cast<double>(more.statements.size()) || !finish(draft)) return std::nullopt;
    return draft;
  }

  /// Nothing if its parameters clash, or if cuTile could not evaluate its tests.
  std::optional<WovenKernel> finish(Draft draft) const {
    Texts tests;
    WovenKernel woven{.members = draft.members, .body = print(draft, tests)};
    for (const std::string& test : tests) {
      if (test.find('"') != std::string::npos || test.find(" in ") != std::string::npos) return std::nullopt;
      for (const Variation::Parameter& parameter : variation_.parameters()) {
        const Parameter own{parameter.name + ": ct.Constant[int]", parameter.name, false};
        const auto isIt = [&](const Parameter& known) {
          return known.key == own.key && known.constant == own.constant;
        };
        if (!identifiersIn(test).contains(parameter.name) || std::ranges::any_of(draft.parameters, isIt)) continue;
        if (draft.variables.contains(parameter.name) || draft.otherNames.contains(parameter.name)) return std::nullopt;
        draft.parameters.push_back(own);
      }
    }
    std::set<std::string> names;
    for (const Parameter& parameter : draft.parameters) {
      if (!names.insert(nameIn(parameter.key)).second || (parameter.isArray && parameter.members != draft.members))
        return std::nullopt;
      woven.parameters.push_back(parameter.key);
    }
    for (const SharedKernel* kernel : draft.kernels) {
      Texts& passed = woven.parts.emplace_back(WovenKernel::Part{kernel}).passed;
      for (const Parameter& parameter : draft.parameters) {
        const bool isOwn = std::ranges::binary_search(parameter.members, kernel->members.front());
        passed.push_back(!parameter.constant.empty() || isOwn ? parameter.constant : "0");
      }
    }
    return woven;
  }

private:
  size_t keyOf(const std::string& text) { return keys_.try_emplace(text, keys_.size()).first->second; }

  std::vector<Node> readBlock(std::span<const Unwrapped>& rest, int depth, Draft& draft) {
    std::vector<Node> nodes;
    for (auto line = std::ranges::find_if(rest, isCode); line != rest.end() && line->depth == depth;
         line = std::ranges::find_if(rest, isCode)) {
      Node::Arm arm{{rest.begin(), line + 1}};
      const std::string& text = line->text;
      rest = rest.subspan(arm.head.size());
      arm.body = readBlock(rest, depth + 1, draft);
      draft.statements.insert(keyOf(text));
      if (text.starts_with("else:") || text.starts_with("elif "))
        nodes.back().key = keyOf(std::to_string(nodes.back().key) + ' ' + text);
      else
        nodes.push_back({keyOf(text), draft.members});
      nodes.back().arms.push_back(std::move(arm));
    }
    return nodes;
  }

  /// `tests` gets those on the template's parameters.
  Lines print(const Draft& draft, Texts& tests) const {
    Lines lines;
    printBlock(draft.nodes, draft.members, 1, lines, tests);
    return lines;
  }

  size_t lengthOf(const Draft& draft) const {
    Texts tests;
    return std::ranges::count_if(print(draft, tests).unwrapped(), isCode);
  }

  void printBlock(const std::vector<Node>& nodes, const Members& reaching, int outer, Lines& lines,
                  Texts& tests) const {
    const Texts own = printGuarded(nodes, reaching, variation_, outer, lines, [&](const Node& node, int depth) {
      for (const Node::Arm& arm : node.arms) {
        for (Unwrapped line : arm.head) {
          line.depth = depth;
          lines.add(line);
        }
        printBlock(arm.body, node.members, depth + 1, lines, tests);
      }
    });
    tests.insert(tests.end(), own.begin(), own.end());
  }

  const Variation& variation_;
  std::map<std::string, size_t> keys_;
};

double likeness(const Draft& a, const Draft& b) {
  std::vector<size_t> common;
  std::ranges::set_intersection(a.statements, b.statements, std::back_inserter(common));
  return static_cast<double>(common.size()) /
         static_cast<double>(std::max({a.statements.size(), b.statements.size(), size_t{1}}));
}

} // namespace

std::vector<WovenKernel> weaveKernels(const std::vector<SharedKernel>& kernels, const std::vector<Lines>& texts,
                                      const Variation& variation) {
  Weaver weaver(variation);
  std::vector<std::optional<Draft>> open;
  open.reserve(kernels.size());
  for (size_t at = 0; at < kernels.size(); ++at) open.emplace_back(weaver.read(kernels[at], texts[at]));
  std::vector<WovenKernel> woven;
  for (size_t first = 0; first < open.size(); ++first) {
    std::optional<Draft> draft = std::exchange(open[first], std::nullopt);
    if (!draft) continue;
    const tile::Program& program = kernels[first].written;
    std::multimap<double, size_t, std::greater<>> candidates;
    // The launcher passes the planes of a split GEMM as one list.
    for (size_t at = first + 1; at < open.size() && program.role != "split"; ++at)
      if (const std::optional<Draft>& other = open[at]; other && kernels[at].written.role == program.role)
        candidates.emplace(likeness(*draft, *other), at);
    for (const auto& [share, at] : candidates)
      if (const std::optional<Draft>& other = open[at]; other && share >= leastShared)
        if (auto both = weaver.joined(*draft, *other)) {
          draft = std::move(both);
          open[at].reset();
        }
    auto finished = weaver.finish(std::move(*draft));
    if (!finished) throw InternalError("a tile kernel has two parameters of one name");
    woven.push_back(std::move(*finished));
  }
  return woven;
}

} // namespace tilescope::emit
