#include "core/lift/leftovers.h"

#include "core/analysis/axis_use.h"
#include "core/analysis/bit_map.h"
#include "core/analysis/dependence.h"
#include "core/rewrite/survey.h"

#include <algorithm>
#include <bit>

namespace tilescope::lift {

using namespace rewrite;
using namespace simt;

namespace {

constexpr int64_t longestWholeAxis = 256;
constexpr int64_t longestOnlyAxis = 4096;

/// Each sweep loads afresh what it needs, and stores come last. So a buffer that is updated in place must be written in
/// one sweep, with no reduction inside it that would read what an earlier tile has overwritten.
bool updatesInOneSweep(const Survey& survey, AxisSet swept) {
  std::set<int> read;
  std::set<AxisSet> sweeps;
  bool nestsReductions = false;
  bool isNested = false;
  std::vector<const Op*> loads;
  walk(survey.kernel.region, [&](const Op& op) {
    const AxisSet along = analysis::operandAxes(op, survey.axes) & swept;
    if (op.code == Opcode::Load && along != 0 && survey.written.contains(op.target)) {
      read.insert(op.target);
      loads.push_back(&op);
    }
    const auto feeds = [&](const Op* load) { return survey.facts.isComputedFrom(op.result(), load->result()); };
    nestsReductions |= crossesLanes(op.code) && (op.axes & survey.loopAxes) != 0 &&
                       survey.variesAlong(op.result(), survey.loopAxes) && std::ranges::any_of(loads, feeds);
  });
  const auto updates = [&](const Op& op) { return op.code == Opcode::Store && read.contains(op.target); };
  walk(survey.kernel.region, [&](const Op& op) {
    const auto isInside = [&](const Op* load) {
      return anyWithin(op, [&](const Op& inner) { return &inner == load; });
    };
    if (updates(op)) sweeps.insert(analysis::operandAxes(op, survey.axes) & survey.loopAxes);
    isNested |=
        !op.regions.empty() && anyWithin(op, updates) && (isLoop(op.code) || !std::ranges::all_of(loads, isInside));
  });
  return read.empty() || (sweeps.size() == 1 && !nestsReductions && !isNested);
}

} // namespace

const Op* findBlockOp(const Kernel& kernel) {
  const analysis::Facts facts = analysis::Facts::of(kernel);
  return findOp(kernel.region, [&](const Op& op) {
    return isExchange(kernel, op) || accessesSpace(kernel, op, MemorySpace::Local) ||
           (op.code == Opcode::At && !facts.constant(op.operands[1]) && !analysis::bitMapOf(kernel, facts, op));
  });
}

std::optional<std::string> obstacleToSweeps(const Kernel& kernel) {
  const Survey survey(kernel);
  if (survey.loopAxes == 0) return std::nullopt;
  if (const std::set<int> ordered = analysis::orderedBuffers(survey.kernel, survey.facts); !ordered.empty())
    return "the order of the accesses to '" + kernel.buffers[*ordered.begin()].name + "' may matter";
  const AxisSet whole = analysis::surveyAxisUse(kernel).whole;
  const int64_t longest = std::has_single_bit(whole) ? longestOnlyAxis : longestWholeAxis;
  for (const int axis : analysis::axesIn(whole))
    if (const LaunchExpr& extent = kernel.axes[axis].extent; !extent.isConstant() || extent.value > longest)
      return "a loop carries one value for each '" + kernel.axes[axis].name + "', which is too many for a tile";
  if (!updatesInOneSweep(survey, survey.loopAxes & ~whole))
    return "an array that is updated in place would be read after it is written";
  return std::nullopt;
}

bool hasSumOfProducts(const Kernel& kernel) {
  const Survey survey(kernel);
  return findOp(survey.kernel.region, [&](const Op& sum) {
           if (sum.code != Opcode::Reduce || sum.combiner != Opcode::FAdd) return false;
           std::set<AxisSet> operands;
           walk(survey.kernel.region, [&](const Op& load) {
             if (load.code == Opcode::Load && survey.variesAlong(load.result(), sum.axes & survey.loopAxes) &&
                 survey.facts.isComputedFrom(sum.operands[0], load.result()))
               operands.insert(survey.axes[load.result()] & ~sum.axes);
           });
           return operands.size() == 2 && (*operands.begin() & ~*operands.rbegin()) != 0;
         }) != nullptr;
}

const Op* findAccumulatingLoop(const Kernel& kernel, bool mayCarryTiles) {
  const auto worksOnTiles = [&](const Op& loop) {
    return anyWithin(loop, [](const Op& op) { return crossesLanes(op.code); }) ||
           findOp(kernel.region, [&](const Op& op) {
             return op.code == Opcode::Reduce && loop.results == std::vector{op.operands[0]};
           }) != nullptr;
  };
  const std::set<int> ordered = analysis::orderedBuffers(kernel, analysis::Facts::of(kernel));
  return findOp(kernel.region, [&](const Op& op) {
    return isLoop(op.code) && (!mayCarryTiles || !worksOnTiles(op)) && anyWithin(op, [&](const Op& inner) {
             return inner.code == Opcode::Load && (!op.results.empty() || ordered.contains(inner.target));
           });
  });
}

} // namespace tilescope::lift
