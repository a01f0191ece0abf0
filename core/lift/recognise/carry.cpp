#include "core/lift/recognise/carry.h"

#include "core/lift/terms/algebra.h"
#include "core/lift/terms/bits.h"

namespace tilescope::lift::symbolic {

std::optional<Carry> carryOf(Terms& terms, const Trace& trace, Term term, const LoopSummary* loop) {
  Node node = terms[term];
  if (node.kind == Kind::Result)
    loop = &trace.loops[node.target];
  else if (node.kind != Kind::Carried || loop == nullptr || terms.variableOf(loop->iteration).depth != node.detail)
    return std::nullopt;
  const auto cell = loop->cells.find(node.number / cellBits);
  if (node.number % cellBits != 0 || cell == loop->cells.end() || cell->second.initial == undefined ||
      terms.typeOf(cell->second.next) != node.type || terms.typeOf(cell->second.initial) != node.type)
    return std::nullopt;
  node.kind = Kind::Carried;
  node.target = 0;
  return Carry{loop, terms.make(node), cell->second.initial, cell->second.next};
}

std::vector<Term> carriedBy(const Terms& terms, const Carry& carry) {
  const content::Set own = content::carried(terms[carry.carried].detail);
  std::vector<Term> found;
  visitTerms(terms, {&carry.next, 1}, [&](Term term) {
    if (terms[term].kind == Kind::Carried && terms.has(term, own)) found.push_back(term);
    return terms.has(term, own);
  });
  return found;
}

Term siblingOf(Terms& terms, Term result, Term carried) {
  Node sibling = terms[carried];
  sibling.kind = Kind::Result;
  sibling.target = terms[result].target;
  return terms.make(sibling);
}

} // namespace tilescope::lift::symbolic
