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

bool fuseOnePair(Terms& terms, Formula& formula) {
  std::vector<Effect> effects = formula.effects;
  for (const Formula::Loop& loop : formula.loops)
    effects.insert(effects.end(), loop.effects.begin(), loop.effects.end());
  for (const Effect& effect : effects) {
    std::vector<Term> axes;
    forOperands(terms, effect.address, [&](Term atom) {
      if (terms[atom].kind == Kind::Variable && terms.has(atom, content::axes)) axes.push_back(atom);
    });
    for (const Term outer : axes)
      for (const Term inner : axes)
        if (auto shorter = outer == inner ? std::nullopt : fused(terms, formula, outer, inner)) {
          formula = std::move(*shorter);
          return true;
        }
  }
  return false;
}

} // namespace

void regroupStores(Terms& terms, Formula& formula) {
  while (fuseOnePair(terms, formula)) {
  }
}

} // namespace tilescope::lift::symbolic
