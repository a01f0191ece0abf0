#include "core/emit/variables.h"

#include "core/base/control_views.h"
#include "core/base/walk.h"
#include "core/emit/descriptions.h"
#include "core/emit/live_ranges.h"

#include <algorithm>

namespace tilescope::emit {
namespace {

using tile::Op;
using tile::Opcode;
using tile::ValueId;

/// Values that share a Python variable.
struct Group {
  enum class Role { Plain, Counter, Argument, ConstantArgument };

  ValueId leader; ///< The rest holds only for a group that is its own leader.
  LiveRange range;
  std::string name;     ///< From the source.
  std::string variable; ///< Once it has one.
  Role role = Role::Plain;
};

class VariableAssigner {
public:
  VariableAssigner(Layout& layout, Names& names)
      : layout_(layout), names_(names), descriptions_(describeValues(layout)) {
    std::vector<LiveRange> ranges = liveRanges(layout);
    for (ValueId value = 0; value < std::ssize(ranges); ++value) {
      const std::string &given = layout.variables[value], &name = layout.body.values[value].name;
      using enum Group::Role;
      const Group::Role role = given.empty()                         ? Plain
                               : layout.folding.maybeConstant[value] ? ConstantArgument
                                                                     : Argument;
      groups_.push_back({value, std::move(ranges[value]), name.empty() ? given : descriptions_[value], given, role});
    }
  }

  void assign() {
    walk(layout_.body.region, [&](const Op& op) { note(op); });
    // Copies in inner loops run most often, and were noted last.
    for (auto copy = copies_.rbegin(); copy != copies_.rend(); ++copy) tryToJoin(copy->first, copy->second);
    // The source's names come first, so that they stay as they are.
    claimNames(leadersInOrder());
    std::vector<ValueId> unnamed = leadersInOrder();
    std::erase_if(unnamed, [&](ValueId leader) { return !groups_[leader].variable.empty(); });
    for (const ValueId leader : unnamed) groups_[leader].name = descriptions_[leader];
    claimNames(unnamed);
    for (ValueId value = 0; value < std::ssize(groups_); ++value) layout_.variables[value] = groupOf(value).variable;
  }

private:
  Group& groupOf(ValueId value) {
    while (groups_[value].leader != value) value = groups_[value].leader = groups_[groups_[value].leader].leader;
    return groups_[value];
  }

  void note(const Op& op) {
    if (op.code == Opcode::If)
      for (const bool taken : {true, false})
        for (size_t at = 0; at < op.results.size(); ++at)
          copies_.emplace_back(op.results[at], BranchView(op).yielded(taken)[at]);
    if (!isLoop(op.code)) return;
    const LoopView loop(op);
    if (loop.isCounted()) groups_[loop.counter()].role = Group::Role::Counter;
    for (size_t at = 0; at < op.results.size(); ++at) {
      if (loop.isCounted())
        join(groupOf(loop.carried()[at]), groupOf(op.results[at]));
      else
        copies_.emplace_back(op.results[at], loop.leaving()[at]);
    }
    for (size_t at = 0; at < loop.carried().size(); ++at) {
      copies_.emplace_back(loop.carried()[at], loop.initial()[at]);
      copies_.emplace_back(loop.carried()[at], loop.next()[at]);
    }
  }

  static void join(Group& into, Group& from) {
    into.range.add(from.range);
    if (into.name.empty()) into.name = from.name;
    if (into.variable.empty()) into.variable = from.variable;
    into.role = std::max(into.role, from.role);
    from.leader = into.leader;
  }

  bool tryToJoin(ValueId first, ValueId second) {
    Group &a = groupOf(first), &b = groupOf(second);
    const bool namesDiffer = !a.name.empty() && !b.name.empty() && a.name != b.name;
    // A constant argument stays constant, and a `for` does not count in an argument.
    const auto [lesser, greater] = std::minmax(a.role, b.role);
    const bool rolesClash = greater == Group::Role::ConstantArgument ||
                            (lesser == Group::Role::Counter && greater == Group::Role::Argument);
    if (&a == &b || b.range.empty() || namesDiffer || rolesClash ||
        layout_.body.typeOf(first) != layout_.body.typeOf(second) || a.range.overlaps(b.range))
      return false;
    join(a, b);
    return true;
  }

  std::vector<ValueId> leadersInOrder() const {
    std::vector<ValueId> leaders;
    for (ValueId value = 0; value < std::ssize(groups_); ++value)
      if (groups_[value].leader == value && !groups_[value].range.empty()) leaders.push_back(value);
    std::ranges::sort(leaders, {}, [&](ValueId leader) { return std::pair(groups_[leader].range.start(), leader); });
    return leaders;
  }

  /// Gives each group that has a name a variable: that of an earlier namesake if it can.
  void claimNames(const std::vector<ValueId>& leaders) {
    std::map<std::string, std::vector<ValueId>> earlier;
    for (const ValueId leader : leaders) {
      Group& group = groups_[leader];
      if (group.name.empty()) continue;
      std::vector<ValueId>& namesakes = earlier[group.name];
      if (std::ranges::any_of(namesakes, [&](ValueId other) { return tryToJoin(other, leader); })) continue;
      namesakes.push_back(leader);
      if (group.variable.empty()) group.variable = names_.claim(group.name);
    }
  }

  Layout& layout_;
  Names& names_;
  std::vector<std::string> descriptions_;
  std::vector<Group> groups_;
  std::vector<std::pair<ValueId, ValueId>> copies_; ///< To, from.
};

} // namespace

void assignVariables(Layout& layout, Names& names) { VariableAssigner(layout, names).assign(); }

} // namespace tilescope::emit
