#include "core/emit/variables.h"

#include "core/base/walk.h"
#include "core/emit/live_ranges.h"
#include "core/tile/ir/queries.h"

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
  VariableAssigner(Layout& layout, Names& names) : layout_(layout), names_(names) {
    std::vector<LiveRange> ranges = liveRanges(layout);
    for (ValueId value = 0; value < std::ssize(ranges); ++value) {
      const std::string &given = layout.variables[value], &name = layout.body.values[value].name;
      using enum Group::Role;
      const Group::Role role = given.empty()                         ? Plain
                               : layout.folding.maybeConstant[value] ? ConstantArgument
                                                                     : Argument;
      groups_.push_back({value, std::move(ranges[value]), name.empty() ? given : name, given, role});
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
    for (const ValueId leader : unnamed) groups_[leader].name = describe(leader);
    claimNames(unnamed);
    for (const ValueId leader : unnamed)
      if (Group& group = groupOf(leader); group.variable.empty()) group.variable = names_.claimNumbered("t");
    for (ValueId value = 0; value < std::ssize(groups_); ++value) layout_.variables[value] = groupOf(value).variable;
  }

private:
  Group& groupOf(ValueId value) {
    while (groups_[value].leader != value) value = groups_[value].leader = groups_[groups_[value].leader].leader;
    return groups_[value];
  }

  void note(const Op& op) {
    if (tile::accessesArray(op.code) && op.code >= Opcode::Gather) noteIndex(op.operands[0], "index");
    if (tile::writesArray(op.code)) purposes_.emplace(op.operands[op.code == Opcode::Store ? 0 : 1], "value");
    if (op.code == Opcode::Mma) purposes_.emplace(op.operands[2], "acc");
    if (op.code == Opcode::If)
      for (const tile::Region& branch : op.regions)
        for (size_t at = 0; at < op.results.size(); ++at)
          copies_.emplace_back(op.results[at], branch.ops.back().operands[at]);
    if (op.code != Opcode::While && op.code != Opcode::For) return;
    const tile::Region& body = op.regions[0];
    if (op.code == Opcode::For) groups_[body.arguments[0]].role = Group::Role::Counter;
    for (size_t at = 0; at < op.results.size(); ++at) {
      if (op.code == Opcode::For)
        join(groupOf(body.arguments[1 + at]), groupOf(op.results[at]));
      else
        copies_.emplace_back(op.results[at], tile::exitOf(op).operands[1 + at]);
    }
    for (size_t at = 0; at < body.ops.back().operands.size(); ++at) {
      const ValueId carried = body.arguments[tile::leadingArguments(op) + at];
      copies_.emplace_back(carried, op.operands[tile::leadingOperands(op) + at]);
      copies_.emplace_back(carried, body.ops.back().operands[at]);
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

  void noteIndex(ValueId value, const char* purpose) {
    const Op* op = layout_.definitions[value];
    if (!purposes_.emplace(value, purpose).second || op == nullptr) return;
    if (op->code == Opcode::Broadcast || op->code == Opcode::Reshape) noteIndex(op->operands[0], purpose);
    if (op->code == Opcode::Add && layout_.constantOf(op->operands[1]) == nullptr) noteIndex(op->operands[0], "base");
  }

  /// A name from what the value is or does; empty if nothing stands out.
  std::string describe(ValueId value) {
    const tile::Type& type = layout_.body.typeOf(value);
    if (groupOf(value).role == Group::Role::Counter) return "trip";
    if (type.dtype == tile::boolType) return type.shape.empty() ? "condition" : "mask";
    const Op* op = layout_.definitions[value];
    if (op != nullptr && op->code == Opcode::Arange) return "lane";
    if (op != nullptr && tile::accessesArray(op->code)) {
      const std::string& array = layout_.arguments[op->target];
      const char* what = tile::writesArray(op->code) ? "old" : type.shape.empty() ? "value" : "tile";
      return array + (array.ends_with('_') ? "" : "_") + what;
    }
    if (op != nullptr && op->code == Opcode::Reduce) {
      const std::string& of = layout_.body.values[op->operands[0]].name;
      if (op->combiner == Opcode::Add) return of.empty() ? "total" : "total_" + of;
      if (!of.empty()) return std::string(info(op->combiner).name) + '_' + of;
    }
    if (op != nullptr && op->code == Opcode::Scan) return "prefix";
    const auto purpose = purposes_.find(value);
    return purpose == purposes_.end() ? "" : purpose->second;
  }

  Layout& layout_;
  Names& names_;
  std::vector<Group> groups_;
  std::vector<std::pair<ValueId, ValueId>> copies_; ///< To, from.
  std::map<ValueId, const char*> purposes_;         ///< What the first use that tells makes of a value.
};

} // namespace

void assignVariables(Layout& layout, Names& names) { VariableAssigner(layout, names).assign(); }

} // namespace tilescope::emit
