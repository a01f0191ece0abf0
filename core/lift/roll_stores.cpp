#include "core/analysis/axes.h"
#include "core/lift/keep_apart.h"
#include "core/lift/passes.h"
#include "core/lift/roller.h"
#include "core/rewrite/axis_edits.h"

#include <algorithm>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;
using analysis::Polynomial;
using Group = std::vector<const Op*>;

constexpr size_t maxStores = 128;
constexpr int maxTries = 12;

/// The stores to each buffer between two barriers or loops.
void findGroups(const Region& region, std::vector<Group>& groups) {
  std::map<int, Group> open;
  for (const Op& op : region.ops) {
    for (const Region& nested : op.regions) findGroups(nested, groups);
    if (op.code == Opcode::Store) open[op.target].push_back(&op);
    if (isPure(op.code) || op.code == Opcode::Load || op.code == Opcode::Store || op.code == Opcode::WarpBarrier)
      continue;
    for (auto& [buffer, group] : std::exchange(open, {}))
      if (group.size() > 1 && group.size() <= maxStores) groups.push_back(std::move(group));
  }
}

/// The extents of the loops that would make the stores in their order, the innermost first.
std::vector<int> extentsOf(const Survey& survey, const Group& stores) {
  std::vector<int> extents;
  const auto indexOf = [&](size_t at) { return survey.facts.polynomial(stores[at]->index()); };
  for (size_t step = 1; step < stores.size(); step *= extents.back()) {
    const Polynomial stride = indexOf(step) - indexOf(0);
    size_t count = 2;
    while (count * step < stores.size() && indexOf(count * step) - indexOf((count - 1) * step) == stride) ++count;
    if (stores.size() % (count * step) != 0) return {};
    extents.push_back(static_cast<int>(count));
  }
  return extents;
}

/// All loads will come before all stores, so one that stands among them must be of an element that is stored later.
bool mayGather(const Survey& survey, const Group& stores) {
  size_t next = 0;
  return !anyBetween(survey.kernel.region, *stores.front(), *stores.back(), [&](const Op& op) {
    next += &op == stores[next] ? 1 : 0;
    const auto isItsOwn = [&](const Op* store) { return store->index() == op.index(); };
    return op.code == Opcode::Load && op.target == stores.front()->target &&
           std::none_of(stores.begin() + static_cast<int>(next), stores.end(), isItsOwn);
  });
}

/// The axis of an earlier run of stores to global memory, so that both are made in one sweep.
std::optional<int> axisToShare(const Survey& survey, const Group& stores, int extent) {
  std::optional<int> found;
  const auto isGlobalStore = [&](const Op& op) {
    return op.code == Opcode::Store && accessesSpace(survey.kernel, op, MemorySpace::Global);
  };
  const auto isAlongOne = [&](const Op* store) {
    return (analysis::operandAxes(*store, survey.axes) & survey.loopAxes) != 0;
  };
  if (!isGlobalStore(*stores.front()) || std::ranges::any_of(stores, isAlongOne)) return std::nullopt;
  walk(survey.kernel.region, [&](const Op& op) {
    if (!isGlobalStore(op) || op.target == stores.front()->target) return;
    const std::vector<int> along = analysis::axesIn(survey.axes[op.index()] & survey.loopAxes);
    if (along.size() == 1 && survey.kernel.axes[along.front()].extent.is(extent)) found = along.front();
  });
  return found;
}

std::optional<Kernel> roll(const Survey& survey, const Group& stores) {
  const std::vector<int> extents = extentsOf(survey, stores);
  Kernel kernel = survey.kernel;
  if (extents.empty() || !hasRoomForAxes(kernel, static_cast<int>(extents.size())) || !mayGather(survey, stores))
    return std::nullopt;
  Roller::Layout layout;
  AxisSet along = 0;
  int step = 1;
  for (const int extent : extents) {
    const auto shared = extents.size() == 1 ? axisToShare(survey, stores, extent) : std::nullopt;
    layout.axes.push_back(shared ? *shared
                                 : addAxis(kernel, {"part", Axis::Kind::Loop, 0, LaunchExpr::constant(extent)}));
    along |= axisBit(layout.axes.back());
    analysis::Samples& coordinates = layout.coordinates.emplace_back();
    for (int member = 0; member < std::ssize(stores); ++member) coordinates.push_back(member / step % extent);
    step *= extent;
  }
  Roller roller(kernel, survey);
  if (!roller.rollStores(stores, layout)) return std::nullopt;
  roller.finish();
  simplify(kernel);
  return keepPointsApart(kernel, {stores.front()->target}, along) ? std::optional(std::move(kernel)) : std::nullopt;
}

} // namespace

Outcome rollStores(Kernel& kernel) {
  int rolled = 0;
  // The last group goes first: once the results are rolled, so are the loads that they come from.
  for (int failed = 0; failed + rolled < maxTries;) {
    const Survey survey(kernel);
    std::vector<Group> groups;
    findGroups(survey.kernel.region, groups);
    if (failed >= std::ssize(groups)) break;
    auto next = roll(survey, groups[groups.size() - 1 - failed]);
    ++(next ? rolled : failed);
    if (next) kernel = std::move(*next);
  }
  return {rolled > 0,
          rolled > 0 ? counted(rolled, "run") + " of unrolled stores became one store along a loop axis" : ""};
}

} // namespace tilescope::lift
