#include "core/advisor/cost/steering.h"

#include "core/tile/ir/op_views.h"

namespace tilescope::advisor {
namespace {

using tile::Op;
using tile::Opcode;
using tile::ValueId;

class SteeringFinder {
public:
  explicit SteeringFinder(const tile::Program& program)
      : program_(program),
        found_{std::vector<bool>(program.values.size()), std::vector<bool>(program.arguments.size())} {}

  Steering find() && {
    do {
      hasGrown_ = false;
      visit(program_.region);
    } while (hasGrown_);
    return std::move(found_);
  }

private:
  void need(ValueId value) {
    hasGrown_ |= !found_.values[value];
    found_.values[value] = true;
  }

  void need(std::span<const ValueId> values) {
    for (const ValueId value : values) need(value);
  }

  bool isResultNeeded(const Op& op) const { return !op.results.empty() && found_.values[op.result()]; }

  void visit(const tile::Region& region) {
    for (auto op = region.ops.rbegin(); op != region.ops.rend(); ++op) {
      if (tile::accessesArray(op->code)) visitAccess(*op);
      if (tile::isLoop(op->code)) visitLoop(*op);
      if (op->code == Opcode::If) visitBranch(*op);
      if (op->code == Opcode::Mma && isResultNeeded(*op))
        need(tile::accumulatorOf(*op));
      else if (tile::isPure(op->code) && isResultNeeded(*op))
        need(op->operands);
      for (const tile::Region& nested : op->regions) visit(nested);
    }
  }

  void visitAccess(const Op& op) {
    if (isResultNeeded(op) && !found_.arrays[op.target]) {
      hasGrown_ = true;
      found_.arrays[op.target] = true;
      const int parameter = program_.arguments[op.target].parameter;
      for (size_t other = 0; other < found_.arrays.size(); ++other)
        if (parameter >= 0 && program_.arguments[other].parameter == parameter) found_.arrays[other] = true;
    }
    if (found_.arrays[op.target]) return need(op.operands);
    if (tile::accessesTile(op.code)) return need(std::span(op.operands).subspan(op.code == Opcode::Store ? 1 : 0));
    const tile::ElementAccessView access(op);
    need(access.index());
    if (access.mask()) need(*access.mask());
  }

  void visitLoop(const Op& op) {
    const LoopView loop(op);
    need(loop.bounds());
    if (!loop.isCounted()) need(loop.condition());
    for (size_t at = 0; at < op.results.size(); ++at)
      if (found_.values[op.results[at]]) need(loop.leaving()[at]);
    for (size_t at = 0; at < loop.carried().size(); ++at)
      if (found_.values[loop.carried()[at]]) need(std::array{loop.initial()[at], loop.next()[at]});
  }

  void visitBranch(const Op& op) {
    const BranchView branch(op);
    need(branch.condition());
    for (size_t at = 0; at < op.results.size(); ++at)
      if (found_.values[op.results[at]]) need(std::array{branch.yielded(true)[at], branch.yielded(false)[at]});
  }

  const tile::Program& program_;
  Steering found_;
  bool hasGrown_ = false;
};

} // namespace

Steering findSteering(const tile::Program& program) { return SteeringFinder(program).find(); }

} // namespace tilescope::advisor
