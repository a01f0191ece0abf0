#include "core/tile/lower/ops.h"

#include "core/analysis/axes.h"
#include "core/tile/lower/collectives.h"
#include "core/tile/lower/control.h"
#include "core/tile/lower/elements.h"
#include "core/tile/lower/exchanges.h"
#include "core/tile/lower/grid.h"
#include "core/tile/lower/reports.h"
#include "core/tile/lower/sweeps.h"
#include "core/tile/lower/swept_reductions.h"
#include "core/tile/lower/warp_mma.h"
#include "core/tile/lower/while_loops.h"

#include "core/analysis/launch_values.h"
#include "core/tile/lower/guards.h"
#include <algorithm>

namespace tilescope::tile {
namespace {

using Simt = simt::Opcode;

bool rounds(const LaunchExpr& size) {
  return size.kind == LaunchExpr::Kind::FloorDiv || size.kind == LaunchExpr::Kind::CeilDiv ||
         std::ranges::any_of(size.operands, rounds);
}

/// The launcher computes a limit such as `(n + 1) / 2 * 2`, so that it can tell cuTile how that is aligned.
Lanes operandOf(Context& context, const simt::Op& op, simt::ValueId operand) {
  const Source& source = context.source;
  const bool isLimit = simt::ordersSigned(op.code) && source.tiledAxesOf(op.result()) != 0 &&
                       source.schedule.usesViews && !source.schedule.mirrorsBlock &&
                       source.facts.isDefinedBy(operand, Simt::Mul);
  const auto limit = isLimit ? analysis::launchValueOf(source.kernel, source.facts, operand) : std::nullopt;
  const ScalarType type = source.kernel.typeOf(operand);
  if (!limit || !rounds(limit->expr) || !analysis::areAssumed(source.kernel, limit->conditions) || byteSize(type) < 4)
    return context.values.get(operand);
  return {context.arguments.size(limit->expr, "limit", {type})};
}

Lanes lowerValue(Context& context, const simt::Op& op) {
  switch (op.code) {
  case Simt::Param: return {context.arguments.scalar(op.target)};
  case Simt::Present: return {context.arguments.isPresent(context.source.kernel.buffers[op.target].parameter)};
  case Simt::Index: return context.positions.indexOf(op.target);
  case Simt::GridDim: return {gridSize(context, op.target)};
  case Simt::Reduce: return lowerReduce(context, op);
  case Simt::Scan: return lowerScan(context, op);
  case Simt::At: return lowerAt(context, op);
  case Simt::Ballot:
  case Simt::ActiveMask:
  case Simt::BarrierCount: return lowerVote(context, op);
  default: break;
  }
  simt::AxisSet axes = 0;
  for (const simt::ValueId operand : op.operands) axes |= context.values.get(operand).axes;
  std::vector<ValueId> operands(op.operands.size());
  std::ranges::transform(op.operands, operands.begin(),
                         [&](simt::ValueId value) { return context.lanes.align(operandOf(context, op, value), axes); });
  // A helper may ignore an argument, or an operand be an identity; the result still has every operand's axes.
  return {context.builder.broadcast(context.arithmetic.lower(op, std::move(operands)), context.lanes.shapeOf(axes)),
          axes};
}

} // namespace

void lowerOp(Context& context, const simt::Op& op) {
  context.builder.origins = op.origins;
  if (simt::isAtomic(op.code)) return lowerAtomic(context, op);
  if (op.code == Simt::Contract || (op.code == Simt::Reduce && (op.axes & context.source.looped) != 0))
    return lowerSweptReductions(context, op);

  switch (op.code) {
  case Simt::If: return lowerIf(context, op);
  case Simt::For: return lowerFor(context, op);
  case Simt::Loop: return lowerWhile(context, op);
  case Simt::Load: return lowerLoad(context, op);
  case Simt::Store: return lowerStore(context, op);
  case Simt::Print: return lowerPrint(context, op);
  case Simt::Trap: return lowerTrap(context, op);
  case Simt::WarpMma: return lowerWarpMma(context, op);
  // Lockstep gives what barriers ask for; legalisation then makes the compiler keep to it.
  case Simt::Barrier:
  case Simt::WarpBarrier:
  case Simt::Fence:
  case Simt::Yield: return;
  default: context.values.set(op.result(), lowerValue(context, op));
  }
}

void lowerOps(Context& context, std::span<const simt::Op> ops) {
  if (const auto common = findCommonGuard(context, ops)) {
    lowerOps(context, ops.first(common->opsBefore));
    context.builder.origins = context.source.definitions[common->guard].op->origins;
    return context.builder.onlyIf(isMetByFirstLane(context, common->guard), [&] {
      context.positions.meeting({common->guard}, [&] { lowerOps(context, ops.subspan(common->opsBefore)); });
    });
  }
  const Source& source = context.source;
  std::vector<const simt::Op*> swept;
  for (const simt::Op& op : ops)
    if ((simt::writesMemory(op.code) || op.code == Simt::Trap) &&
        (analysis::operandAxes(op, source.axes) & source.looped) != 0)
      swept.push_back(&op);
    else if (op.results.empty() ||
             (!context.values.isLowered(op.result()) && (source.axes[op.result()] & source.looped) == 0))
      lowerOp(context, op);
  lowerSweptStores(context, std::move(swept));
}

} // namespace tilescope::tile
