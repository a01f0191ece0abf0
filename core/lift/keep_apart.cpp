#include "core/lift/keep_apart.h"

#include "core/analysis/axes.h"
#include "core/analysis/launch_values.h"
#include "core/analysis/overlap.h"
#include "core/lift/staged_read.h"

#include <algorithm>

namespace tilescope::lift {

using namespace rewrite;
using namespace simt;

bool keepPointsApart(Kernel& kernel, const std::set<int>& buffers, AxisSet along, Among among) {
  if (buffers.empty()) return true;
  const analysis::Facts facts = analysis::Facts::of(kernel);
  const std::vector<AxisSet> axes = analysis::inferAxes(kernel);
  const analysis::Overlaps overlaps(kernel, facts, axes);
  std::vector<const Op*> accesses;
  walk(kernel.region, [&](const Op& op) {
    if ((among == Among::Stores ? writesMemory(op.code) : accessesMemory(op.code)) && buffers.contains(op.target) &&
        (overlaps.loopAxesOf(op) & along) != 0)
      accesses.push_back(&op);
  });
  for (const Op* store : accesses)
    if (store->code == Opcode::Store && !overlaps.pointsAreApart(*store))
      analysis::addConditions(kernel.assumptions,
                              overlaps.conditionsToBeApart(*store).value_or(std::vector<LaunchCondition>{}));
  return std::ranges::all_of(accesses, [&](const Op* store) {
    const auto avoids = [&](const Op* other) {
      return other->target != store->target || other->index() == store->index() || overlaps.neverMeet(*store, *other);
    };
    // Two predicates could pick points that meet, unless the index alone keeps them apart.
    const auto isAlike = [&](const Op* other) {
      return other->target != store->target || other->index() != store->index() ||
             (store->isDistinct && other->code == Opcode::Load) || overlaps.pointsAreApart(*other);
    };
    return store->code != Opcode::Store ||
           (std::ranges::all_of(accesses, isAlike) && std::ranges::all_of(accesses, avoids));
  });
}

bool fillsMayBeReordered(const Kernel& kernel, const std::set<int>& buffers, int axis) {
  if (buffers.empty()) return true;
  const Survey survey(kernel);
  const analysis::Overlaps overlaps(survey.kernel, survey.facts, survey.axes);
  std::vector<std::pair<const Op*, std::optional<std::set<int64_t>>>> fills;
  walk(survey.kernel.region, [&](const Op& op) {
    if (op.code == Opcode::Store && buffers.contains(op.target) && survey.variesAlong(op.index(), axisBit(axis)))
      fills.emplace_back(&op, slotsOf(survey, op));
  });
  for (auto later = fills.begin(); later != fills.end(); ++later)
    for (const auto& [store, slots] : std::ranges::subrange(fills.begin(), later)) {
      if (store->target != later->first->target) continue;
      const auto isOverwritten = [&](int64_t slot) { return later->second->contains(slot); };
      if (slots && later->second && std::ranges::none_of(*slots, isOverwritten)) continue;
      if (store->index() == later->first->index() ? !overlaps.pointsAreApart(*store)
                                                  : !overlaps.neverMeet(*store, *later->first))
        return false;
    }
  return true;
}

} // namespace tilescope::lift
