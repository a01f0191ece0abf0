#include "core/lift/evaluate/large_sizes.h"

#include "core/lift/terms/algebra.h"
#include "core/lift/terms/integers.h"

#include <algorithm>
#include <set>

namespace tilescope::lift::symbolic {

using simt::Opcode;

bool holdsForLargeSizes(Terms& terms, Term condition) {
  return std::ranges::all_of(conjunctsOf(terms, condition), [&](Term part) {
    const auto margin = marginOf(terms, part);
    if (!margin) return !terms[part].is(Opcode::Eq);
    return std::ranges::any_of(terms.form(margin->form).polynomial.terms(),
                               [](const auto& term) { return term.second > 0; });
  });
}

bool isPastSize(Terms& terms, Term condition) {
  const auto margin = terms.has(condition, content::data) ? std::nullopt : marginOf(terms, condition);
  std::set<bool> signs;
  for (const auto& [monomial, coefficient] : terms.form(margin ? margin->form : 0).polynomial.terms())
    if (isKnownAtLaunch(terms, linearOf(terms, monomial.front())) && monomial.size() == 1)
      signs.insert(coefficient > 0);
  return signs == std::set{false};
}

Term withLargeSizes(Terms& terms, Term index, Term& conditions) {
  if (isImmediate(index) || !isIndexType(terms.typeOf(index)) || terms.has(index, content::gaps | content::anyCarried))
    return index;
  Rewriter guess(terms, Rewriter::everywhere, [&](Term term) -> std::optional<Term> {
    const Node node = terms[term];
    if (node.kind == Kind::Polynomial) return std::nullopt;
    const Term test = node.operands[0];
    if (!node.is(Opcode::Select) || terms.has(test, content::data | content::blocks) || !marginOf(terms, test))
      return term;
    const bool holds = holdsForLargeSizes(terms, test);
    conditions = both(terms, conditions, holds ? test : negation(terms, test));
    return guess(node.operands[holds ? 1 : 2]);
  });
  return guess(index);
}

} // namespace tilescope::lift::symbolic
