#include "core/lift/fit/indices.h"

#include "core/lift/terms/algebra.h"
#include "core/lift/terms/integers.h"

#include <algorithm>

namespace tilescope::lift::symbolic {
namespace {

[[noreturn]] void refuse(const Terms& terms) {
  terms.giveUp("has an index that does not move in equal steps from one element to the next");
}

/// Renames the atoms that differ from member to member to those of the first. Gives the family that each stands for.
std::map<Term, Family> unifyAtoms(Terms& terms, TermOrder& order, const Family& family, std::vector<Linear>& indices) {
  using ByShape = std::map<uint32_t, std::vector<Term>>;
  std::map<int, ByShape> atomsOfForm;
  std::map<uint32_t, std::pair<std::set<Term>, size_t>> groups;
  for (const Linear& index : indices) {
    const auto [entry, isNew] = atomsOfForm.try_emplace(index.form);
    if (!isNew) continue;
    for (const simt::ValueId atom : terms.form(index.form).polynomial.atoms())
      entry->second[terms[atom].shape].push_back(atom);
    for (auto& [shape, atoms] : entry->second) {
      order.sort(atoms);
      groups[shape].first.insert(atoms.begin(), atoms.end());
      groups[shape].second = std::max(groups[shape].second, atoms.size());
    }
  }
  std::erase_if(groups, [](const auto& group) { return group.second.first.size() == group.second.second; });
  std::map<Term, Family> families;
  if (groups.empty()) return families;

  ByShape& first = atomsOfForm[indices.front().form];
  for (Linear& index : indices) {
    std::map<Term, Term> renamed;
    for (const auto& [shape, group] : groups) {
      const std::vector<Term>& own = atomsOfForm[index.form][shape];
      if (own.size() != group.second) refuse(terms);
      for (size_t at = 0; at < own.size(); ++at) {
        renamed[own[at]] = first[shape][at];
        families.try_emplace(first[shape][at], family.digits).first->second.members.push_back(own[at]);
      }
    }
    Rewriter rename(terms, Rewriter::everywhere,
                    [&](Term atom) { return renamed.contains(atom) ? renamed[atom] : atom; });
    const Term form = termOf(terms, ScalarType::I64, {index.form});
    index.form =
        linearOf(terms, terms[form].kind == Kind::Polynomial ? rename.rewriteOperands(form) : rename(form)).form;
  }
  return families;
}

/// The step along each digit. A digit is split where its steps stop being equal.
std::vector<Linear> findSteps(Terms& terms, Family& family, const std::vector<Linear>& indices) {
  std::vector<Linear> steps;
  for (size_t digit = 0; digit < family.digits.size(); ++digit) {
    const size_t spacing = family.spacingOf(digit);
    const int64_t extent = family.digits[digit].extent;
    const Linear step = difference(terms, indices[spacing], indices.front());
    int64_t run = 2;
    while (run < extent && sum(terms, indices[(run - 1) * spacing], step).hasValueOf(indices[run * spacing])) ++run;
    if (extent % run != 0) refuse(terms);
    if (run < extent) family.split(digit, run);
    steps.push_back(step);
  }
  return steps;
}

void verify(Terms& terms, const Family& family, const std::vector<Linear>& indices, const std::vector<Linear>& steps) {
  for (size_t digit = 0; digit < steps.size(); ++digit) {
    const size_t spacing = family.spacingOf(digit);
    for (size_t at = spacing; at < spacing * family.digits[digit].extent; ++at)
      if (!sum(terms, indices[at - spacing], steps[digit]).hasValueOf(indices[at])) refuse(terms);
  }
}

} // namespace

Term fitIndex(Terms& terms, TermOrder& order, Axes& axes, Family family, const std::function<Term(Family)>& fitAtom) {
  const ScalarType type = terms.typeOf(family.members.front());
  std::vector<Linear> indices;
  indices.reserve(family.members.size());
  for (const Term member : family.members) {
    if (terms.typeOf(member) != type || linearOf(terms, member).shift != 0) refuse(terms);
    indices.push_back(linearOf(terms, member));
  }
  std::map<Term, Family> atoms = unifyAtoms(terms, order, family, indices);
  const std::vector<Linear> steps = findSteps(terms, family, indices);
  verify(terms, family, indices, steps);
  Linear total = indices.front();
  for (size_t digit = 0; digit < steps.size(); ++digit)
    total = sum(terms, total, product(terms, steps[digit], linearOf(terms, axes.termOf(family.digits[digit]))));
  total.isExact = total.isExact && std::ranges::all_of(indices, &Linear::isExact);

  Rewriter fitAtoms(terms, Rewriter::everywhere, [&](Term term) -> std::optional<Term> {
    const Kind kind = terms[term].kind;
    if (kind == Kind::Polynomial || kind == Kind::Constant || kind == Kind::Variable) return std::nullopt;
    return fitAtom(atoms.contains(term) ? std::move(atoms[term]) : Family{{}, {term}});
  });
  return fitAtoms(termOf(terms, type, total));
}

} // namespace tilescope::lift::symbolic
