#include "core/lift/fit/axes.h"

#include "core/lift/terms/algebra.h"
#include "core/lift/terms/integers.h"

namespace tilescope::lift::symbolic {

Digit Axes::add(int64_t extent, bool isReduced) {
  isReduced_.push_back(isReduced);
  const Digit whole{static_cast<int>(isReduced_.size() - 1), 1, extent};
  termOf(whole);
  return whole;
}

Term Axes::termOf(const Digit& digit) {
  Term& term = digits_[digit];
  if (term == none) term = terms_.variable({"digit", {0, digit.extent - 1}});
  return term;
}

void Axes::replaceDigits(Formula& formula) {
  std::vector<Term> roots;
  formula.forEachTerm([&](Term term) { roots.push_back(term); });
  std::set<Term> used;
  visitTerms(terms_, roots, [&](Term term) { return used.insert(term).second; });
  std::map<Term, Digit> digits;
  std::vector<std::set<int64_t>> cuts(isReduced_.size());
  for (const auto& [digit, term] : digits_) {
    if (!used.contains(term)) continue;
    digits[term] = digit;
    cuts[digit.axis].insert({digit.stride, digit.stride * digit.extent});
  }
  std::vector<std::vector<std::pair<Digit, Term>>> pieces(cuts.size());
  for (size_t axis = 0; axis < cuts.size(); ++axis)
    for (auto cut = cuts[axis].begin(); cut != cuts[axis].end() && std::next(cut) != cuts[axis].end(); ++cut) {
      if (*std::next(cut) % *cut != 0) terms_.giveUp("indexes its arrays in ways that no choice of axes suits at once");
      const Digit piece{static_cast<int>(axis), *cut, *std::next(cut) / *cut};
      const char* const name = isReduced_[axis] ? "k" : pieces[axis].empty() ? "column" : "row";
      pieces[axis].emplace_back(piece, terms_.variable({name, {0, piece.extent - 1}}));
    }

  Rewriter replace(terms_, content::axes, [&](Term term) -> std::optional<Term> {
    Node node = terms_[term];
    const auto found = digits.find(node.kind == Kind::Reduce ? node.operands[0] : term);
    if (found == digits.end()) return std::nullopt;
    const Digit digit = found->second;
    Linear position;
    Term total = replace(node.operands[2]);
    terms_.setOrigin(node);
    for (const auto& [piece, variable] : pieces[digit.axis]) {
      node.operands = {variable, terms_.integer(ScalarType::I64, piece.extent), total};
      if (node.kind == Kind::Reduce)
        total = terms_.make(node);
      else if (piece.stride >= digit.stride && piece.stride < digit.stride * digit.extent)
        position = sum(terms_, position, scaled(terms_, linearOf(terms_, variable), piece.stride / digit.stride));
    }
    return node.kind == Kind::Reduce ? total : symbolic::termOf(terms_, ScalarType::I32, position);
  });
  formula.forEachTerm([&](Term& term) { term = replace(term); });
}

} // namespace tilescope::lift::symbolic
