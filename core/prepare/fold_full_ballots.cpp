#include "core/prepare/passes.h"

#include "core/analysis/axes.h"
#include "core/analysis/thread_values.h"
#include "core/rewrite/axis_edits.h"
#include "core/rewrite/rewrite.h"

#include <set>

namespace tilescope::prepare {
namespace {

using namespace rewrite;
using namespace simt;

bool asksWhoIsLive(const analysis::Facts& facts, const Op& op) {
  return op.code == Opcode::Ballot && facts.isConstant(op.operands[0], UINT32_MAX) &&
         facts.isConstant(op.operands[1], 1);
}

/// The results of those ballots that whole warps reach.
std::set<ValueId> fullBallots(Kernel kernel) {
  const AxisSet lanes = axisBit(splitAxis(kernel, fuseThreadAxes(kernel), warpSize));
  simplify(kernel);
  const analysis::Facts facts = analysis::Facts::of(kernel);
  const std::vector<AxisSet> axes = analysis::inferAxes(kernel, {.warpLanes = lanes});
  std::set<ValueId> found;
  const std::function<void(const Region&)> visit = [&](const Region& region) {
    for (const Op& op : region.ops) {
      if (asksWhoIsLive(facts, op)) found.insert(op.result());
      if (op.regions.empty() || (analysis::controlAxes(op, axes) & lanes) != 0) continue;
      for (const Region& nested : op.regions) visit(nested);
    }
  };
  visit(kernel.region);
  return found;
}

} // namespace

bool foldFullBallots(Kernel& kernel) {
  const analysis::Facts facts = analysis::Facts::of(kernel);
  if (findOp(kernel.region, [&](const Op& op) { return asksWhoIsLive(facts, op); }) == nullptr ||
      analysis::ThreadValues(kernel, facts).threadCount() % warpSize != 0)
    return false;
  const std::set<ValueId> full = fullBallots(kernel);
  rewriteOps(kernel, [&](Builder& builder, Op& op) -> Replacement {
    if (op.code != Opcode::Ballot || !full.contains(op.result())) return std::nullopt;
    return std::vector{builder.constant(ScalarType::I32, UINT32_MAX)};
  });
  return !full.empty();
}

} // namespace tilescope::prepare
