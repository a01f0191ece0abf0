#include "core/tile/lower/source.h"

#include "core/analysis/axes.h"
#include "core/analysis/bit_map.h"
#include "core/analysis/dependence.h"
#include "core/analysis/nan.h"
#include "core/base/walk.h"

#include <algorithm>

namespace tilescope::tile {

Source::Source(const simt::Kernel& kernel, const Schedule& schedule)
    : kernel(kernel), schedule(schedule), facts(analysis::Facts::of(kernel)),
      ordered(analysis::orderedBuffers(kernel, facts)), packs(findPacks(kernel, facts, ordered)),
      axes(analysis::inferAxes(kernel, {ordered})), definitions(kernel.values.size()), uses(kernel.values.size()),
      mayBeNan(analysis::mayBeNan(kernel)), loopAxes(kernel.axesOfKind(simt::Axis::Kind::Loop)) {
  for (const Placement& placement : schedule.placements) {
    if (placement.rest == Placement::Rest::Loop) looped |= simt::axisBit(placement.axis);
    if (placement.tile > 0) tiled |= simt::axisBit(placement.axis);
  }
  const auto noteDefinitions = [&](const simt::Region& region) {
    for (const simt::Op& op : region.ops)
      for (const simt::ValueId result : op.results) definitions[result] = {&op, &region};
  };
  noteDefinitions(kernel.region);
  walk(kernel.region, [&](const simt::Op& op) {
    for (const simt::ValueId operand : op.operands) ++uses[operand];
    std::ranges::for_each(op.regions, noteDefinitions);
    if (simt::writesMemory(op.code)) written.insert(op.target);
    if (simt::isLoop(op.code))
      walk(op.regions.front(), [&](const simt::Op& inner) {
        if (inner.code == simt::Opcode::Store) storesInLoops.insert(&inner);
      });
    hasFence |= op.code == simt::Opcode::Fence;
    combinesLanes |= simt::crossesLanes(op.code) || op.code == simt::Opcode::Atomic;
  });
}

bool Source::exchangesThroughScratch(const simt::Op& at) const {
  return !facts.constant(at.operands[1]) && !analysis::bitMapOf(kernel, facts, at);
}

bool Source::usesOrderedMemory(const simt::Op& op) const {
  if (op.code == simt::Opcode::At) return exchangesThroughScratch(op);
  return simt::accessesMemory(op.code) && ordered.contains(op.target);
}

} // namespace tilescope::tile
