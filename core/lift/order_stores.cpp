#include "core/lift/passes.h"

#include "core/analysis/overlap.h"
#include "core/rewrite/survey.h"

#include <algorithm>

namespace tilescope::lift {

using namespace rewrite;
using namespace simt;

namespace {

constexpr size_t maxStores = 32;
constexpr size_t maxTests = 4;

/// What must be non-zero for the later stores to miss `stores[at]`; nothing if that is not the same for every lane.
std::optional<std::set<analysis::Polynomial>> distancesFrom(const Survey& survey, const analysis::Overlaps& overlaps,
                                                            const std::vector<const Op*>& stores, size_t at) {
  std::set<analysis::Polynomial> distances;
  for (const Op* later : std::span(stores).subspan(at + 1)) {
    if (overlaps.neverMeet(*stores[at], *later)) continue;
    const analysis::Polynomial distance =
        survey.facts.polynomial(later->index()) - survey.facts.polynomial(stores[at]->index());
    const auto varies = [&](ValueId atom) { return survey.axes[atom] != 0; };
    if (later->predicate() != stores[at]->predicate() || std::ranges::any_of(distance.atoms(), varies))
      return std::nullopt;
    distances.insert(analysis::lowestTerms(distance));
  }
  return distances.size() <= maxTests ? std::optional(distances) : std::nullopt;
}

} // namespace

Outcome orderStores(Kernel& kernel) {
  const Survey survey(kernel);
  const analysis::Overlaps overlaps(survey.kernel, survey.facts, survey.axes);
  std::map<const Op*, std::set<analysis::Polynomial>> tests;
  std::vector<std::vector<const Op*>> groups;
  for (const int buffer : survey.written) {
    std::vector<const Op*> stores;
    size_t accesses = 0;
    walk(survey.kernel.region,
         [&](const Op& op) { accesses += accessesMemory(op.code) && op.target == buffer ? 1 : 0; });
    for (const Op& op : survey.kernel.region.ops)
      if (op.code == Opcode::Store && op.target == buffer && overlaps.loopAxesOf(op) == 0) stores.push_back(&op);
    if (stores.size() != accesses || accesses > maxStores) continue;
    for (size_t at = 0; at < stores.size(); ++at)
      if (auto distances = distancesFrom(survey, overlaps, stores, at); distances && !distances->empty())
        tests[stores[at]] = std::move(*distances);
    if (std::ranges::any_of(stores, [&](const Op* store) { return tests.contains(store); })) groups.push_back(stores);
  }
  if (tests.empty()) return {};
  editOps(kernel, survey, [&](Builder& builder, const Op& op) -> Replacement {
    const auto group =
        std::ranges::find_if(groups, [&](const auto& stores) { return std::ranges::count(stores, &op) > 0; });
    if (group == groups.end()) return std::nullopt;
    // All go to the place of the last, where their distances are known.
    for (const Op* store : &op == group->back() ? *group : std::vector<const Op*>{}) {
      Op guarded = *store;
      builder.origins = store->origins;
      for (const analysis::Polynomial& distance :
           tests.contains(store) ? tests.at(store) : std::set<analysis::Polynomial>{}) {
        const ValueId differs =
            builder.apply(Opcode::Ne, {buildPolynomial(builder, distance), builder.integer(distance.type(), 0)});
        guarded.operands[1] = builder.apply(Opcode::And, {guarded.predicate(), differs});
      }
      builder.append(std::move(guarded));
    }
    return Replacement(std::in_place);
  });
  return {true, counted(static_cast<int>(tests.size()), "store") +
                    " got a mask that leaves out the elements which a later store overwrites"};
}

} // namespace tilescope::lift
