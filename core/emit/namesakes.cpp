#include "core/emit/namesakes.h"

#include "core/base/control_views.h"
#include "core/base/walk.h"

#include <algorithm>
#include <map>

namespace tilescope::emit {
namespace {

using tile::Op;
using tile::Opcode;
using tile::ValueId;

class Namesakes {
public:
  explicit Namesakes(tile::Body& body) : body_(body), definitions_(body.values.size()) {
    walk(body.region, [&](const Op& op) {
      for (const ValueId result : op.results) definitions_[result] = &op;
    });
  }

  void run() {
    walk(body_.region, [&](const Op& op) {
      if (op.code == Opcode::For) nameCounter(op);
      if (op.code == Opcode::Load) nameFragment(op.result());
      if (isLoop(op.code)) nameStarts(op.regions.front());
      if (op.results.size() == 1 && !nameOf(op.result()).empty())
        if (const Op* reduction = reductionIn(op)) nameTerms(*reduction, nameOf(op.result()));
    });
    for (tile::Value& value : body_.values)
      for (auto [found, end] = partials_.equal_range(value.name); found != end; ++found)
        if (found->second == value.type) {
          value.name.insert(0, "partial_");
          break;
        }
  }

private:
  std::string& nameOf(ValueId value) { return body_.values[value].name; }

  /// The tile that stands for a WMMA fragment has the name of its first element, `x[0]`.
  void nameFragment(ValueId tile) {
    constexpr std::string_view first = "_x_0";
    if (std::string& name = nameOf(tile); name.ends_with(first)) name.resize(name.size() - first.size());
  }

  void nameCounter(const Op& loop) {
    std::string& name = nameOf(LoopView(loop).counter());
    const auto isNamesake = [&](const Op& op) {
      return op.results.size() == 1 && op.regions.empty() && nameOf(op.result()) == name;
    };
    if (!name.empty() && anyWithin(loop, isNamesake)) name += "_step";
  }

  /// Where each lane has its own counter `i`, an iteration adds to the value that this started from.
  void nameStarts(const tile::Region& body) {
    for (const Op& op : body.ops) {
      if (op.code != Opcode::Add || nameOf(op.result()).empty()) continue;
      for (ValueId operand : op.operands) {
        if (const Op* shaped = definitions_[operand];
            shaped != nullptr && reshapes(shaped->code) && nameOf(operand).empty())
          operand = shaped->operands[0];
        const Op* start = definitions_[operand];
        const auto isStart = [&](const Op& inner) { return &inner == start; };
        if (start == nullptr || nameOf(operand) != nameOf(op.result()) || std::ranges::any_of(body.ops, isStart))
          continue;
        nameOf(operand) = start->code == Opcode::Arange ? "" : nameOf(operand) + "_start";
      }
    }
  }

  /// The op, if it is a reduction, or the one whose result it only joins with a start value or masks.
  const Op* reductionIn(const Op& op) {
    if (op.code == Opcode::Reduce) return &op;
    for (const ValueId operand : op.operands)
      if (const Op* inner = definitions_[operand]; inner != nullptr && inner->code == Opcode::Reduce &&
                                                   (inner->combiner == op.code || op.code == Opcode::Where) &&
                                                   nameOf(operand).empty())
        return inner;
    return nullptr;
  }

  void nameTerms(const Op& reduction, const std::string& name) {
    ValueId terms = reduction.operands[0];
    const Op* op = definitions_[terms];
    for (; nameOf(terms).empty() && op != nullptr; op = definitions_[terms]) {
      if (op->code != Opcode::Where && op->code != Opcode::Reduce && !reshapes(op->code)) return;
      terms = op->operands[op->code == Opcode::Where ? 1 : 0];
    }
    if (nameOf(terms) != name) return;
    // In `if (x[i] > best) best = x[i];` the loaded value is not yet the best.
    if (op != nullptr && accessesArray(op->code))
      nameOf(terms).clear();
    else
      partials_.emplace(name, body_.typeOf(terms));
  }

  tile::Body& body_;
  std::vector<const Op*> definitions_;
  std::multimap<std::string, tile::Type> partials_;
};

} // namespace

void tellNamesakesApart(tile::Body& body) { Namesakes(body).run(); }

} // namespace tilescope::emit
