#include "core/tile/lower/lower.h"

#include "core/analysis/axes.h"
#include "core/analysis/dependence.h"
#include "core/analysis/launch_values.h"
#include "core/analysis/nan.h"
#include "core/base/dead_code.h"
#include "core/tile/legalise/insert_syncs.h"
#include "core/tile/legalise/pin_regions.h"
#include "core/tile/lower/lowering.h"
#include "core/tile/lower/tidy.h"
#include "core/tile/schedule/specialise_sizes.h"

#include <algorithm>
#include <bit>

namespace tilescope::tile {
using Simt = simt::Opcode;
using Rest = Placement::Rest;

Program lower(const simt::Kernel& kernel, const Schedule& schedule) { return Lowering(kernel, schedule).run(); }

Lowering::Lowering(const simt::Kernel& kernel, const Schedule& schedule)
    : kernel_(kernel), schedule_(schedule), facts_(analysis::Facts::of(kernel)),
      ordered_(analysis::orderedBuffers(kernel, facts_)), axes_(analysis::inferAxes(kernel, {ordered_})),
      threads_(kernel, facts_), mayBeNan_(analysis::mayBeNan(kernel)), uses_(kernel.values.size()),
      loopAxes_(kernel.axesOfKind(simt::Axis::Kind::Loop)), definitions_(kernel.values.size()),
      values_(kernel.values.size()) {
  if (!schedule.mirrorsBlock && schedule.usesViews) views_ = findViews(kernel, facts_, ordered_);
  // One element reads better as a gather.
  std::erase_if(views_, [&](const auto& view) {
    return std::ranges::none_of(view.second.axes,
                                [&](int axis) { return (lanes_.tiled() & simt::axisBit(axis)) != 0; });
  });
  for (const Placement& placement : schedule.placements)
    if (placement.rest == Rest::Loop) looped_ |= simt::axisBit(placement.axis);
  packs_ = findPacks(kernel, facts_, ordered_);
  const auto noteDefinitions = [&](const simt::Region& region) {
    for (const simt::Op& op : region.ops)
      for (const simt::ValueId result : op.results) definitions_[result] = {&op, &region};
  };
  noteDefinitions(kernel.region);
  walk(kernel.region, [&](const simt::Op& op) {
    for (const simt::ValueId operand : op.operands) ++uses_[operand];
    std::ranges::for_each(op.regions, noteDefinitions);
    if (simt::writesMemory(op.code)) written_.insert(op.target);
    hasFence_ |= op.code == Simt::Fence;
    combinesLanes_ |= simt::crossesLanes(op.code) || op.code == Simt::Atomic;
  });
  walk(kernel.region, [&](const simt::Op& op) {
    const auto noteMerged = [&](const std::vector<simt::ValueId>& values, const simt::Op& merger) {
      for (const simt::ValueId value : values)
        if (uses_[value] == 1 &&
            std::ranges::any_of(merger.results, [&](simt::ValueId result) { return nameOf(result) == nameOf(value); }))
          merged_.insert(value);
    };
    if (op.code == Simt::Select) noteMerged(op.operands, op);
    for (const simt::Region& nested : op.regions) noteMerged(nested.ops.back().operands, op);
  });
}

Program Lowering::run() && {
  program_.parameters = kernel_.parameters;
  program_.conditions = kernel_.assumptions;
  for (const auto& [buffer, view] : views_) analysis::addConditions(program_.conditions, view.conditions);
  program_.suits = schedule_.suits;
  program_.occupancy = schedule_.hints.occupancy;
  program_.workerWarps = schedule_.hints.workerWarps;
  program_.ctas = schedule_.hints.ctas;
  program_.lanes = elementCount(lanes_.shapeOf(~looped_));
  for (const Placement* placement : freePlacements(schedule_)) tileOf(*placement);

  mask_ = lanes_.always();
  for (const Placement& placement : schedule_.placements)
    if (placement.rest == Rest::None) placeAxis(placement, builder_.int32(0));
  allocateScratch();
  if (scratch_.empty() && exchangeScratch_.empty())
    lowerOnGrid();
  else
    lowerOnResidentBlocks();
  builder_.yield();

  removeDeadOps(program_, [](const Op& op) { return hasEffect(op.code); });
  insertSyncs(program_);
  pinRegions(program_);
  tidyArguments(program_);
  if (!schedule_.mirrorsBlock) specialiseSizes(program_);
  tidy(program_);
  return std::move(program_);
}

void Lowering::placeAxis(const Placement& placement, ValueId position) {
  AxisState& state = axisStates_[placement.axis];
  state = {position, {position}, lanes_.always()};
  if (placement.tile == 0) return;
  const simt::AxisSet axis = simt::axisBit(placement.axis);
  ValueId index = builder_.append({.code = Opcode::Arange}, {int32Type, lanes_.shapeOf(axis)});
  if (placement.rest != Rest::None) {
    const ValueId first = builder_.apply(Opcode::Mul, {position, tileOf(placement)});
    index = builder_.apply(Opcode::Add, {first, index});
  }
  state.index = {index, axis};
  const LaunchExpr& extent = kernel_.axes[placement.axis].extent;
  if (extent.isConstant() && extent.value > 0 && extent.value % placement.tile == 0 &&
      placement.fit == Placement::Fit::None)
    return;
  const bool isAlone = std::has_single_bit(lanes_.tiled());
  const std::string name = isAlone ? "inside" : kernel_.axes[placement.axis].name + "_inside";
  state.inside = {builder_.suggestName(builder_.apply(Opcode::Lt, {index, extentOf(placement.axis)}), name), axis};
}

ValueId Lowering::tileOf(const Placement& placement) {
  return arguments_.constant(tileExtent(kernel_, schedule_, placement), placement.constant);
}

ValueId Lowering::extentOf(int axis) {
  const LaunchExpr& extent = kernel_.axes[axis].extent;
  for (const auto& [buffer, view] : views_) {
    const auto found = std::ranges::find(view.axes, axis);
    if (found == view.axes.end() || extent.isConstant() || isWideView(buffer)) continue;
    const auto dimension = static_cast<int>(found - view.axes.begin());
    return builder_.append({.code = Opcode::ArrayExtent, .target = arrayOf(buffer), .axis = dimension},
                           {int32Type, {}});
  }
  return arguments_.size(extent, "extent_" + kernel_.axes[axis].name);
}

Lanes Lowering::inside(simt::AxisSet axes) {
  Lanes mask = lanes_.always();
  for (const int axis : lanes_.inOrder(axes)) mask = lanes_.both(mask, axisStates_.at(axis).inside);
  return mask;
}

void Lowering::set(simt::ValueId value, Lanes lowered) {
  if (!merged_.contains(value)) builder_.suggestName(lowered.id, nameOf(value));
  values_[value] = lowered;
}

void Lowering::lowerOps(std::span<const simt::Op> ops) {
  std::vector<const simt::Op*> swept;
  for (const simt::Op& op : ops)
    if ((op.code == Simt::Store || op.code == Simt::Trap) && (analysis::operandAxes(op, axes_) & looped_) != 0)
      swept.push_back(&op);
    else if (op.results.empty() || (values_[op.result()].id < 0 && (axes_[op.result()] & looped_) == 0))
      lowerOp(op);
  lowerSweptStores(std::move(swept));
}

void Lowering::lowerOp(const simt::Op& op) {
  builder_.origins = op.origins;
  if (simt::isAtomic(op.code)) return lowerAtomic(op);
  if (op.code == Simt::Contract || (op.code == Simt::Reduce && (op.axes & looped_) != 0))
    return lowerSweptReductions(op);
  const bool diverges = !op.regions.empty() && (analysis::controlAxes(op, axes_) & lanes_.tiled()) != 0;
  switch (op.code) {
  case Simt::If: return diverges ? lowerMaskedIf(op) : lowerScalarIf(op);
  case Simt::For: return diverges ? lowerMaskedFor(op) : lowerScalarFor(op);
  case Simt::Loop: return lowerWhile(op);
  case Simt::Load: return lowerLoad(op);
  case Simt::Store: return lowerStore(op);
  case Simt::Print: return lowerPrint(op);
  case Simt::Trap: return lowerTrap(op);
  case Simt::WarpMma: return lowerWarpProduct(op);
  // Lockstep gives what barriers ask for; insertSyncs then makes the compiler keep to it.
  case Simt::Barrier:
  case Simt::WarpBarrier:
  case Simt::Fence:
  case Simt::Yield: return;
  default: set(op.result(), lowerValue(op));
  }
}

Lanes Lowering::lowerValue(const simt::Op& op) {
  switch (op.code) {
  case Simt::Param: return {arguments_.scalar(op.target)};
  case Simt::Present: return {arguments_.isPresent(kernel_.buffers[op.target].parameter)};
  case Simt::Index: return axisStates_.at(op.target).index;
  case Simt::GridDim: return {gridSize(op.target)};
  case Simt::Reduce: return lowerReduce(op);
  case Simt::Scan: return lowerScan(op);
  case Simt::At: return lowerAt(op);
  case Simt::Ballot:
  case Simt::ActiveMask:
  case Simt::BarrierCount: return lowerVote(op);
  default: break;
  }
  simt::AxisSet axes = 0;
  for (const simt::ValueId operand : op.operands) axes |= get(operand).axes;
  std::vector<ValueId> operands(op.operands.size());
  std::ranges::transform(op.operands, operands.begin(),
                         [&](simt::ValueId value) { return lanes_.align(get(value), axes); });
  // A helper may ignore an argument, or an operand be an identity; the result still has every operand's axes.
  return {builder_.broadcast(arithmetic_.lower(op, std::move(operands)), lanes_.shapeOf(axes)), axes};
}

} // namespace tilescope::tile
