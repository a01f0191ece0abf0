#include "core/tile/ir/in_place.h"

#include "core/base/walk.h"
#include "core/tile/ir/op_views.h"

#include <algorithm>
#include <map>
#include <set>

namespace tilescope::tile {
namespace {

class InPlace {
public:
  InPlace(const Program& program, int input, int output) : program_(program), reach_(program.values.size()) {
    survey(program.region, input, output);
  }

  bool holds() {
    if (writes_.size() != 1 || isAtomic(write().code) || write().inWindow) return false;
    for (const Access& read : reads_) {
      if (!readsWhatIsWritten(read)) return false;
      reach_[read.op->result()] = read.region == writes_.front().region ? Reach::OwnElement : Reach::OtherElement;
    }
    for (bool changed = true; changed;) {
      changed = false;
      for (const auto& [value, sources] : sources_)
        for (const auto& [source, keepsPlace] : sources)
          if (const Reach reach = keepsPlace || reach_[source] == Reach::None ? reach_[source] : Reach::OtherElement;
              reach > reach_[value] && !reductions_.contains(value)) {
            reach_[value] = reach;
            changed = true;
          }
    }
    const std::set<ValueId> awaited = sourcesOf(written());
    bool isOrdered = reach_[written()] != Reach::OtherElement;
    walk(program_.region, [&](const Op& op) {
      for (const ValueId& operand : op.operands) {
        if (reach_[operand] == Reach::None || (&op == &write() && &operand == &written())) continue;
        const bool decides = &operand == op.operands.data() && (op.code == Opcode::If || op.code == Opcode::ExitUnless);
        isOrdered &= op.code == Opcode::Reduce ? awaited.contains(op.result()) : !hasEffect(op.code) && !decides;
      }
    });
    return isOrdered;
  }

  const Shape& writtenShape() const { return shapeOf(written()); }

private:
  /// Which elements of the input a value has, other than through a reduction. The compiler may read those again.
  enum class Reach { None, OwnElement, OtherElement };

  struct Access {
    const Op* op;
    const Region* region;
  };

  const Op& write() const { return *writes_.front().op; }
  const ValueId& written() const { return write().operands[write().code == Opcode::Store ? 0 : 1]; }

  void survey(const Region& region, int input, int output) {
    for (const Op& op : region.ops) {
      if (writesArray(op.code) && op.target == output) writes_.push_back({&op, &region});
      if (accessesArray(op.code) && op.target == input) reads_.push_back({&op, &region});
      if (op.code == Opcode::Reduce) reductions_.insert(op.result());
      if (op.code == Opcode::For) loops_[LoopView(op).counter()] = &op;
      std::vector<ValueId> inputs = op.operands, outputs = op.results;
      for (const Region& nested : op.regions) {
        survey(nested, input, output);
        outputs.insert(outputs.end(), nested.arguments.begin() + (op.code == Opcode::For ? 1 : 0),
                       nested.arguments.end());
        for (const Op& inner : nested.ops)
          if (inner.code == Opcode::Yield || inner.code == Opcode::ExitUnless)
            inputs.insert(inputs.end(), inner.operands.begin(), inner.operands.end());
      }
      for (const ValueId value : outputs)
        for (const ValueId source : inputs)
          sources_[value].emplace_back(source, isElementwise(op.code) && shapeOf(source) == shapeOf(value));
    }
  }

  const Shape& shapeOf(ValueId value) const { return program_.typeOf(value).shape; }

  /// An earlier loop may go over the tiles that a later one writes.
  bool readsWhatIsWritten(const Access& read) const {
    const Op& op = *read.op;
    if (writesArray(op.code) || op.inWindow || shapeOf(op.result()) != shapeOf(written()) ||
        accessesTile(op.code) != accessesTile(write().code))
      return false;
    if (!accessesTile(op.code)) return ElementAccessView(op).index() == ElementAccessView(write()).index();
    return std::ranges::equal(
        TileAccessView(op).indices(), TileAccessView(write()).indices(), [&](ValueId a, ValueId b) {
          return a == b || (loops_.contains(a) && loops_.contains(b) && read.region == loops_.at(a)->regions.data() &&
                            writes_.front().region == loops_.at(b)->regions.data() &&
                            std::ranges::equal(LoopView(*loops_.at(a)).bounds(), LoopView(*loops_.at(b)).bounds()));
        });
  }

  std::set<ValueId> sourcesOf(ValueId value) const {
    std::set<ValueId> found{value};
    for (std::vector<ValueId> open{value}; !open.empty();) {
      const auto sources = sources_.find(open.back());
      open.pop_back();
      if (sources == sources_.end()) continue;
      for (const auto& [source, keepsPlace] : sources->second)
        if (found.insert(source).second) open.push_back(source);
    }
    return found;
  }

  const Program& program_;
  std::vector<Access> reads_, writes_;
  std::map<ValueId, std::vector<std::pair<ValueId, bool>>> sources_; ///< And whether each element keeps its place.
  std::set<ValueId> reductions_;
  std::map<ValueId, const Op*> loops_; ///< By their counters.
  std::vector<Reach> reach_;
};

} // namespace

std::optional<Shape> tileWrittenInPlace(const Program& program, int input, int output) {
  const Argument &read = program.arguments[input], &written = program.arguments[output];
  if (read.ordered || written.ordered || read.dtype != written.dtype ||
      read.view.has_value() != written.view.has_value())
    return std::nullopt;
  InPlace analysis(program, input, output);
  return analysis.holds() ? std::optional(analysis.writtenShape()) : std::nullopt;
}

} // namespace tilescope::tile
