#include "core/emit/inlining.h"

#include "core/base/walk.h"
#include "core/emit/op_printer.h"

#include "core/base/control_views.h"
#include <algorithm>

namespace tilescope::emit {
namespace {

using tile::Op;
using tile::Opcode;
using tile::ValueId;

bool isBarrier(const Op& op) { return tile::hasEffect(op.code); }

class Inliner {
public:
  explicit Inliner(Layout& layout) : layout_(layout), printer_(layout) {}

  void visit(const tile::Region& region, size_t depth) {
    // For each value of this region that could move: the number of barriers before it, if it reads memory.
    std::map<ValueId, std::optional<int>> movable;
    int barriers = 0;
    for (const Op& op : region.ops) {
      std::vector<ValueId> inlined;
      for (size_t at = 0; at < op.operands.size(); ++at) {
        const auto found = movable.find(op.operands[at]);
        if (found == movable.end() || found->second.value_or(barriers) != barriers || !welcomes(op, at)) continue;
        layout_.isInlined[found->first] = true;
        inlined.push_back(found->first);
      }
      // A tile that is only given another shape is not worth a second name.
      if (!isControl(op.code) && !onlyShapesLoad(op)) shorten(op, inlined, depth);
      const bool reads = tile::accessesArray(op.code) ||
                         std::ranges::any_of(inlined, [&](ValueId value) { return movable[value].has_value(); });
      if (isRepeatable(op))
        layout_.isInlined[op.result()] = true;
      else if (!isControl(op.code) && !isBarrier(op) && layout_.useCounts[op.result()] == 1)
        movable[op.result()] = reads ? std::optional(barriers) : std::nullopt;
      for (const tile::Region& nested : op.regions) visit(nested, depth + 1);
      if (anyWithin(op, isBarrier)) ++barriers;
    }
  }

private:
  const std::string& nameOf(ValueId value) const { return layout_.body.values[value].name; }

  /// As short as a variable's name would be, so it stands at each use.
  bool isRepeatable(const Op& op) const {
    if (op.code == Opcode::Const) return true;
    if (!tile::isPure(op.code) || !nameOf(op.result()).empty()) return false;
    if (op.code == Opcode::Reshape)
      return !layout_.isInlined[op.operands[0]] &&
             subscriptFor(layout_.body.typeOf(op.operands[0]).shape, layout_.body.typeOf(op.result()).shape);
    return op.code == Opcode::BlockId || op.code == Opcode::NumBlocks || op.code == Opcode::ArrayExtent;
  }

  bool onlyShapesLoad(const Op& op) const {
    const Op* load = op.code == Opcode::Reshape ? layout_.definitions[op.operands[0]] : nullptr;
    return load != nullptr && load->code == Opcode::Load;
  }

  bool welcomes(const Op& user, size_t operand) const {
    const std::string& name = nameOf(user.operands[operand]);
    switch (user.code) {
    case Opcode::ExitUnless: return operand == 0; // The loop's results are read after it.
    case Opcode::Yield: return true;
    case Opcode::While:
    case Opcode::For: {
      const LoopView loop(user);
      const size_t bounds = loop.bounds().size();
      return name.empty() || (operand >= bounds && name == nameOf(loop.carried()[operand - bounds]));
    }
    default: return name.empty() || (user.regions.empty() && !user.results.empty() && name == nameOf(user.result()));
    }
  }

  /// Gives the longest operands their variables back until the op's expression fits.
  void shorten(const Op& op, std::vector<ValueId>& inlined, size_t depth) {
    constexpr size_t roomAtTop = 100, leastRoom = 64, notWorthAName = 16;
    const size_t room = std::max(leastRoom + 4 * depth, roomAtTop) - 4 * depth;
    auto length = [&](ValueId value) { return printer_.value(value).text.size(); };
    while (!inlined.empty() && printer_.print(op).text.size() > room) {
      const auto longest = std::ranges::max_element(inlined, {}, length);
      if (length(*longest) <= notWorthAName) return;
      layout_.isInlined[*longest] = false;
      inlined.erase(longest);
    }
  }

  Layout& layout_;
  OpPrinter printer_;
};

} // namespace

void chooseInlining(Layout& layout) {
  // Variables are named later; until then these stand in for their lengths.
  const std::vector<std::string> given = layout.variables;
  for (size_t value = 0; value < given.size(); ++value) {
    const std::string& name = layout.body.values[value].name;
    if (given[value].empty()) layout.variables[value] = name.empty() ? "out_index" : name;
  }
  Inliner(layout).visit(layout.body.region, 0);
  layout.variables = given;
}

} // namespace tilescope::emit
