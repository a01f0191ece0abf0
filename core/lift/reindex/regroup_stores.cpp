#include "core/lift/reindex/reindex.h"

#include "core/lift/reindex/fusion.h"

#include <algorithm>

namespace tilescope::lift::symbolic {
namespace {

/// The formula with one axis for `outer * extent + inner`, if that is all that it uses of the two.
std::optional<Formula> fused(Terms& terms, Formula formula, Term outer, Term inner) {
  const auto extent = static_cast<int64_t>(terms.rangeOf(inner).high) + 1;
  const Term whole = terms.variable({terms.variableOf(inner).name, {0, (terms.rangeOf(outer).high + 1) * extent - 1}});
  Fusion substitute(terms, outer, inner, extent, whole);
  bool isLeft = false;
  formula.forEachTerm([&](Term& term) {
    if (!isLeft) term = substitute(term);
    isLeft = isLeft || mentions(terms, term, outer);
  });
  return isLeft ? std::nullopt : std::optional(std::move(formula));
}

/// The axes of each effect.
std::vector<std::vector<Term>> axesOfEffects(const Terms& terms, const Formula& formula) {
  std::vector<Effect> effects = formula.effects;
  for (const Formula::Loop& loop : formula.loops)
    effects.insert(effects.end(), loop.effects.begin(), loop.effects.end());
  std::vector<std::vector<Term>> all;
  all.reserve(effects.size());
  for (const Effect& effect : effects) all.push_back(axesOf(terms, effect.address));
  return all;
}

bool fuseOnePair(Terms& terms, Formula& formula) {
  for (const std::vector<Term>& axes : axesOfEffects(terms, formula))
    for (const Term outer : axes)
      for (const Term inner : axes)
        if (auto shorter = outer == inner ? std::nullopt : fused(terms, formula, outer, inner)) {
          formula = std::move(*shorter);
          return true;
        }
  return false;
}

size_t sizeOf(const Terms& terms, Formula& formula) {
  std::vector<Term> roots;
  formula.forEachTerm([&](Term term) { roots.push_back(term); });
  size_t size = 0;
  visitTerms(terms, roots, [&](Term) { return ++size > 0; });
  return size;
}

/// Gives two effects one axis for the two along which they have most in common.
bool mergeOnePair(Terms& terms, Formula& formula) {
  const std::vector<std::vector<Term>> effects = axesOfEffects(terms, formula);
  std::set<Term> axes;
  for (const std::vector<Term>& some : effects) axes.insert(some.begin(), some.end());
  std::optional<std::pair<size_t, Formula>> best;
  for (const Term kept : axes)
    for (const Term dropped : axes) {
      const auto hasBoth = [&](const std::vector<Term>& some) {
        return std::ranges::count(some, kept) > 0 && std::ranges::count(some, dropped) > 0;
      };
      if (dropped <= kept || terms.rangeOf(kept).high != terms.rangeOf(dropped).high ||
          std::ranges::any_of(effects, hasBoth))
        continue;
      Formula merged = formula;
      Rewriter rename(terms, dropped, kept);
      merged.forEachTerm([&](Term& term) { term = rename(term); });
      if (const size_t size = sizeOf(terms, merged); !best || size < best->first) best = {size, std::move(merged)};
    }
  if (best) formula = std::move(best->second);
  return best.has_value();
}

} // namespace

std::vector<Term> axesOf(const Terms& terms, Term address) {
  std::vector<Term> axes;
  visitTerms(terms, {&address, 1}, [&](Term term) {
    if (terms[term].kind == Kind::Variable && terms.has(term, content::axes)) axes.push_back(term);
    return terms[term].kind != Kind::Reduce;
  });
  return axes;
}

void regroupStores(Terms& terms, Formula& formula) {
  while (fuseOnePair(terms, formula) || mergeOnePair(terms, formula)) {
  }
}

} // namespace tilescope::lift::symbolic
