#include "core/lift/passes.h"

#include "core/analysis/overlap.h"
#include "core/rewrite/survey.h"

#include <algorithm>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

std::set<ValueId> conjunctsOf(const Survey& survey, ValueId condition) {
  const std::vector<ValueId> parts = survey.facts.conjuncts(condition);
  return {parts.begin(), parts.end()};
}

/// Whether `single` holds just where not all of `others` do, given `common`.
bool negates(const Survey& survey, ValueId single, const std::set<ValueId>& others, const std::set<ValueId>& common) {
  const Op& op = survey.facts.definition(single);
  if (op.code == Opcode::Not) {
    std::set<ValueId> negated = conjunctsOf(survey, op.operands[0]);
    std::erase_if(negated, [&](ValueId part) { return common.contains(part); });
    return negated == others;
  }
  const Op& other = survey.facts.definition(*others.begin());
  return others.size() == 1 && other.operands == op.operands && oppositeOf(op.code) == other.code;
}

/// The conjuncts of `a || b`, if it is a conjunction of theirs: one implies the other, or they are a branch's two
/// sides.
std::optional<std::vector<ValueId>> either(const Survey& survey, ValueId a, ValueId b) {
  std::set<ValueId> first = conjunctsOf(survey, a);
  std::set<ValueId> second = conjunctsOf(survey, b);
  std::set<ValueId> common;
  std::ranges::set_intersection(first, second, std::inserter(common, common.end()));
  for (const ValueId part : common) {
    first.erase(part);
    second.erase(part);
  }
  const bool isWhole = first.empty() || second.empty() ||
                       (first.size() == 1 && negates(survey, *first.begin(), second, common)) ||
                       (second.size() == 1 && negates(survey, *second.begin(), first, common));
  return isWhole ? std::optional(std::vector(common.begin(), common.end())) : std::nullopt;
}

/// For each store, the one before it in its region that writes the same elements, with no look at them in between.
void pairStores(const Survey& survey, const analysis::Overlaps& overlaps, const Region& region,
                std::map<const Op*, const Op*>& earlier) {
  std::map<int, std::vector<const Op*>> unread;
  for (const Op& op : region.ops) {
    for (const Region& nested : op.regions) pairStores(survey, overlaps, nested, earlier);
    if (op.code != Opcode::Store || op.isVolatile) {
      anyWithin(op, [&](const Op& inner) {
        if (accessesMemory(inner.code)) unread.erase(inner.target);
        if (inner.code == Opcode::Fence || inner.code == Opcode::ExitUnless) unread.clear();
        return false;
      });
      continue;
    }
    std::vector<const Op*>& stores = unread[op.target];
    const auto mayMeet = [&](const Op* store) {
      return store->index() == op.index() || !overlaps.neverMeet(*store, op);
    };
    const bool isTwin = std::ranges::any_of(stores, [&](const Op* store) { return store->index() == op.index(); });
    const auto last = isTwin ? std::find_if(stores.rbegin(), stores.rend(), mayMeet) : stores.rend();
    if (last != stores.rend() && (*last)->index() == op.index() && (*last)->axes == op.axes &&
        overlaps.loopAxesOf(**last) == overlaps.loopAxesOf(op) &&
        either(survey, (*last)->predicate(), op.predicate())) {
      earlier[&op] = *last;
      stores.clear();
    } else {
      stores.push_back(&op);
    }
  }
}

} // namespace

Outcome mergeStores(Kernel& kernel) {
  const Survey survey(kernel);
  std::map<const Op*, const Op*> earlier;
  pairStores(survey, {survey.kernel, survey.facts, survey.axes}, survey.kernel.region, earlier);
  // Threads may share an element. Only a later store that all of the earlier one's threads make is sure to win.
  const auto crossesBarrier = [&](const auto& pair) {
    const auto& [later, before] = pair;
    return !survey.facts.implies(before->predicate(), later->predicate()) &&
           anyBetween(survey.kernel.region, *before, *later, [](const Op& op) { return synchronises(op.code); });
  };
  std::erase_if(earlier, crossesBarrier);
  if (earlier.empty()) return {};
  editOps(kernel, survey, [&](Builder& builder, const Op& op) -> Replacement {
    if (std::ranges::any_of(earlier, [&](const auto& pair) { return pair.second == &op; }))
      return Replacement(std::in_place);
    const auto found = earlier.find(&op);
    if (found == earlier.end() || survey.facts.implies(found->second->predicate(), op.predicate())) return std::nullopt;
    const std::vector<ValueId> common = *either(survey, found->second->predicate(), op.predicate());
    const auto ownPart = [&](const Op& store) {
      std::vector<ValueId> parts = survey.facts.conjuncts(store.predicate());
      std::erase_if(parts, [&](ValueId part) { return std::ranges::count(common, part) > 0; });
      return allOf(builder, parts);
    };
    Op merged = op;
    merged.operands[2] = builder.apply(Opcode::Select, {ownPart(op), op.operands[2], found->second->operands[2]});
    merged.operands[1] = allOf(builder, common);
    mergeOrigins(merged.origins, found->second->origins);
    builder.append(std::move(merged));
    return Replacement(std::in_place);
  });
  return {true, counted(static_cast<int>(earlier.size()), "store") + " joined a later one to the same elements"};
}

} // namespace tilescope::lift
