#include "core/lift/reindex/reindex.h"

#include "core/lift/terms/algebra.h"
#include "core/lift/terms/integers.h"

#include <algorithm>

namespace tilescope::lift::symbolic {
namespace {

using simt::Opcode;

constexpr content::Set positions = content::axes | content::blocks | content::anyIteration;

/// `n - first` can wrap only if the size is negative. The front end does not rule that out after an `&&`.
Term withoutWrapping(Terms& terms, Term bound, std::vector<Assumption>& assumptions) {
  const Linear linear = linearOf(terms, bound);
  if (linear.isExact || linear.shift != 0) return bound;
  for (const simt::ValueId atom : terms.form(linear.form).polynomial.atoms()) {
    const auto parts = terms[atom].is(Opcode::Param) ? splitBy(terms, linear, atom) : std::nullopt;
    if (!parts || !parts->first.hasValueOf({.constant = 1})) continue;
    const Parameter& size = terms.kernel().parameters[terms[atom].target];
    const analysis::Range whole = analysis::Range::of(terms.typeOf(bound));
    if (size.isUnsigned ||
        !(rangeOf(terms, parts->second) + analysis::Range{0, terms.rangeOf(atom).high}).within(whole))
      continue;
    assumptions.push_back({static_cast<Term>(atom), 0, size.name + " must not be negative"});
    return termOf(terms, terms.typeOf(bound), {linear.form, linear.constant});
  }
  return bound;
}

std::optional<Term> normalised(Terms& terms, Term test, std::vector<Assumption>& assumptions) {
  if (const Node less = terms[test];
      less.is(Opcode::SLt) && isIndexType(terms.typeOf(less.operands[1])) && terms.has(less.operands[1], positions))
    test = withOperands(terms, less, {less.operands[0], withoutWrapping(terms, less.operands[1], assumptions)});
  const Node node = terms[test];
  const auto isExact = [&](Term side) { return exactValueOf(terms, side, node.code == Opcode::ULt).has_value(); };
  if ((!node.is(Opcode::SLt) && !node.is(Opcode::ULt)) || !isExact(node.operands[0]) || !isExact(node.operands[1]) ||
      !terms.has(node.operands[1], positions))
    return std::nullopt;
  const auto margin = marginOf(terms, test);
  if (!margin) return std::nullopt;
  analysis::Polynomial moving(ScalarType::I64);
  std::set<bool> signs;
  for (const auto& [monomial, coefficient] : terms.form(margin->form).polynomial.terms()) {
    const auto moves = [&](simt::ValueId atom) {
      return terms.has(atom, positions) && !terms.has(atom, content::data);
    };
    if (std::ranges::none_of(monomial, moves)) continue;
    moving.add(monomial, coefficient);
    signs.insert(coefficient > 0);
  }
  if (signs.size() != 1) return std::nullopt;
  // The test holds where `position < bound`, or just where that fails.
  const bool isOpposite = *signs.begin();
  Linear position{terms.formOf(moving), margin->constant + (isOpposite ? 0 : 1)};
  Linear bound = difference(terms, {margin->form}, {position.form});
  Linear& negated = isOpposite ? bound : position;
  negated = scaled(terms, negated, -1);
  for (const ScalarType type : {ScalarType::I32, ScalarType::I64}) {
    if (!rangeOf(terms, position).unite(rangeOf(terms, bound)).within(analysis::Range::of(type))) continue;
    terms.setOrigin(node);
    const Term below =
        apply(terms, Opcode::SLt, ScalarType::I1, {termOf(terms, type, position), termOf(terms, type, bound)});
    return isOpposite ? negation(terms, below) : below;
  }
  return std::nullopt;
}

} // namespace

void normaliseBounds(Terms& terms, Formula& formula, std::vector<Assumption>& assumptions) {
  Rewriter normalise(terms, positions, [&](Term term) {
    const Term rewritten = normalise.rewriteOperands(term);
    return normalised(terms, rewritten, assumptions).value_or(rewritten);
  });
  formula.forEachTerm([&](Term& term) { term = normalise(term); });
}

} // namespace tilescope::lift::symbolic
