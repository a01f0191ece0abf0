#include "core/check/coverage.h"

#include "core/check/unreachable.h"

#include "core/simt/views.h"
#include <algorithm>

namespace tilescope::check {
namespace {

using simt::Op;
using simt::Opcode;
using simt::ValueId;

/// A line and a column of the user's file.
using Site = std::pair<int, int>;

/// Where the op stands and the calls that lead there, innermost first. A library's own lines are left out, so that
/// what it does on paths that the kernel never takes is not missed.
std::vector<Site> sitesOf(const Op& op) {
  std::vector<Site> sites;
  for (const Origin& origin : op.origins) {
    const SourceRange own = userRange(origin);
    if (own.line > 0) sites.emplace_back(own.line, own.column);
    if (own.file != 0 && !origin.inlinedAt.empty())
      sites = {{origin.inlinedAt.back().line, origin.inlinedAt.back().column}};
    for (const SourceRange& call : origin.inlinedAt)
      if (call.file == 0) sites.emplace_back(call.line, call.column);
  }
  return sites;
}

void noteFirstMissed(const Op& op, const std::set<Site>& reached, std::set<int>& lines) {
  const std::vector<Site> sites = sitesOf(op);
  const auto missed = std::ranges::find_if(sites, [&](const Site& site) { return !reached.contains(site); });
  if (missed != sites.end()) lines.insert(missed->first);
}

} // namespace

void Coverage::add(const sim::ThreadRun& run) {
  for (const auto& [op, outcomes] : run.tests) {
    sim::TestOutcomes& all = tests_[op];
    all.wasTrue = all.wasTrue || outcomes.wasTrue;
    all.wasFalse = all.wasFalse || outcomes.wasFalse;
  }
  for (const auto& [op, values] : run.stores) {
    sim::StoredValues& all = stores_[op];
    if (values.first) all.add(*values.first);
    all.vary = all.vary || values.vary;
  }
}

bool Coverage::isExtendedBy(const sim::ThreadRun& run) const {
  const auto goesNewWay = [&](const auto& test) {
    const sim::TestOutcomes known = outcomesOf(*test.first);
    return (test.second.wasTrue && !known.wasTrue) || (test.second.wasFalse && !known.wasFalse);
  };
  const auto startsToVary = [&](const auto& store) {
    const auto known = stores_.find(store.first);
    return known == stores_.end() ||
           (!known->second.vary && (store.second.vary || store.second.first != known->second.first));
  };
  return std::ranges::any_of(run.tests, goesNewWay) || std::ranges::any_of(run.stores, startsToVary);
}

sim::TestOutcomes Coverage::outcomesOf(const Op& op) const {
  const auto found = tests_.find(&op);
  return found == tests_.end() ? sim::TestOutcomes{} : found->second;
}

bool Coverage::isGlobalWrite(const Op& op) const {
  return simt::writesMemory(op.code) && kernel_.buffers[op.target].parameter >= 0;
}

void Coverage::list(const simt::Region& region, bool ran, std::vector<ValueId> conditions,
                    std::vector<Place>& places) const {
  // What leads to a trap has no result to compare.
  if (std::ranges::count(region.ops, Opcode::Trap, &Op::code) > 0 && !ran) return;
  for (const Op& op : region.ops) {
    if (op.code == Opcode::Yield) continue;
    const sim::TestOutcomes outcomes = outcomesOf(op);
    Place& place = places.emplace_back(&op, simt::accessesMemory(op.code) ? outcomes.wasTrue : ran);
    if (!place.ran && isGlobalWrite(op)) {
      place.conditions = conditions;
      place.conditions.push_back(op.predicate());
    }
    if (op.code == Opcode::ExitUnless) {
      ran = outcomes.wasTrue;
      if (!ran) conditions.push_back(op.operands[0]);
    }
    for (const simt::Region& nested : op.regions) {
      const bool isElse = &nested != &op.regions.front();
      const bool isEntered = op.code == Opcode::Loop ? ran : isElse ? outcomes.wasFalse : outcomes.wasTrue;
      std::vector<ValueId> inner = conditions;
      if (!isEntered && op.code != Opcode::Loop)
        inner.push_back(op.code == Opcode::If ? op.operands[0] : nested.arguments[0]);
      list(nested, isEntered, inner, places);
    }
  }
}

void Coverage::findConstantStores(Gaps& gaps) const {
  std::vector<ValueId> open;
  for (const auto& [op, stored] : stores_) {
    if (stored.vary) return;
    const std::span values = simt::writtenValues(*op);
    const sim::Influence influence = influences_.of({values.begin(), values.end()});
    if (!influence.hasArguments()) continue;
    if (stored.first != 0 && !influence.constants.contains(stored.first.value_or(0))) return;
    open.insert(open.end(), values.begin(), values.end());
  }
  gaps.isOnlyConstants = !open.empty();
  gaps.obstacles.insert(gaps.obstacles.end(), open.begin(), open.end());
}

Gaps Coverage::gaps() const {
  std::vector<Place> places;
  list(kernel_.region, true, {}, places);
  std::set<const Op*> missed;
  std::set<Site> reached;
  std::set<Site> stored;
  for (const Place& place : places) {
    if (!place.ran) {
      missed.insert(place.op);
      continue;
    }
    const std::vector<Site> sites = sitesOf(*place.op);
    reached.insert(sites.begin(), sites.end());
    if (isGlobalWrite(*place.op)) stored.insert(sites.begin(), sites.end());
  }
  if (!dead_) dead_ = provenUnreachable(kernel_, block_, missed);

  Gaps gaps;
  std::set<int> lines;
  std::set<int> storeLines;
  for (const Place& place : places) {
    if (place.ran || dead_->contains(place.op)) continue;
    noteFirstMissed(*place.op, reached, lines);
    if (!isGlobalWrite(*place.op)) continue;
    std::set<int> own;
    noteFirstMissed(*place.op, stored, own);
    if (!own.empty()) gaps.obstacles.insert(gaps.obstacles.end(), place.conditions.begin(), place.conditions.end());
    storeLines.merge(own);
  }
  lines.insert(storeLines.begin(), storeLines.end());
  gaps.lines.assign(lines.begin(), lines.end());
  gaps.storeLines.assign(storeLines.begin(), storeLines.end());
  findConstantStores(gaps);
  return gaps;
}

} // namespace tilescope::check
