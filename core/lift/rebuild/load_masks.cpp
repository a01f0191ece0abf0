#include "core/lift/rebuild/load_masks.h"

#include "core/lift/terms/algebra.h"
#include "core/lift/terms/integers.h"

#include <algorithm>

namespace tilescope::lift::symbolic {
namespace {

using simt::Opcode;
/// Conditions that hold at a use.
using Path = std::set<Term>;

/// In a path: a loop round the use has an iteration.
constexpr Term loopIsEntered = undefined;
/// In a path: a condition that holds at a later element of a scan, but perhaps not at this one.
constexpr Term holdsLater = none;
/// In a path: a reduction by `&&` or `||`, whose first terms may have kept the source from loading the rest.
constexpr Term mayEndEarly = no;
constexpr size_t maxVisits = 50'000;

class PathFinder {
public:
  PathFinder(Terms& terms, const Formula& formula) : terms_(terms), formula_(formula) { visit(formula.effects, {}); }

  std::map<Term, std::vector<Path>> pathsToLoads;

private:
  Path with(Path path, Term condition) const {
    for (const Term part : conjunctsOf(terms_, condition)) path.insert(part);
    return path;
  }

  /// A scan also uses the elements before each point, where only an upper bound on its axis is sure to hold.
  Path beforeScan(const Path& path, Term axis) const {
    Path earlier;
    for (const Term guard : path) {
      const bool isAlongAxis = guard != loopIsEntered && guard != holdsLater && mentions(terms_, guard, axis);
      const auto margin = isAlongAxis ? marginOf(terms_, guard) : std::nullopt;
      const auto parts = margin ? splitBy(terms_, *margin, axis) : std::nullopt;
      const bool isUpperBound = parts && parts->first.isConstant() && parts->first.constant < 0 &&
                                !mentions(terms_, termOf(terms_, ScalarType::I64, parts->second), axis);
      earlier.insert(!isAlongAxis || isUpperBound ? guard : holdsLater);
    }
    return earlier;
  }

  void visit(const std::vector<Effect>& effects, const Path& path) {
    for (const Effect& effect : effects) {
      visit(effect.mask, path);
      for (const Term term : {effect.address, effect.value}) visit(term, with(path, effect.mask));
      if (effect.loop < 0) continue;
      visit(formula_.loops[effect.loop].count, path);
      visit(formula_.loops[effect.loop].effects, with(path, loopIsEntered));
    }
  }

  void visit(Term term, const Path& path) {
    if (!terms_.has(term, content::data) || !seen_.emplace(term, path).second) return;
    if (seen_.size() > maxVisits) terms_.giveUp("has too many nested conditions to follow");
    const Node node = terms_[term];
    const auto [a, b, c] = node.operands;
    if (node.kind == Kind::Load) pathsToLoads[term].push_back(path);
    if (node.is(Opcode::Select) || (node.is(Opcode::And) && node.type == ScalarType::I1)) {
      visit(a, path);
      visit(b, with(path, a));
      visit(c, with(path, negation(terms_, a)));
    } else if (node.is(Opcode::Scan)) {
      visit(b, beforeScan(path, a));
    } else if (node.kind == Kind::Reduce) {
      visit(b, path);
      const Path inside = terms_.isConstant(b) ? path : with(path, loopIsEntered);
      visit(c, node.code == Opcode::And || node.code == Opcode::Or ? with(inside, mayEndEarly) : inside);
    } else if (node.kind == Kind::Carried || node.kind == Kind::Result) {
      // It comes from another iteration, in which the conditions of this one need not have held.
      Path outside = path;
      std::erase_if(outside, [&](Term part) {
        return terms_.has(part, content::iteration(node.detail) | content::carried(node.detail));
      });
      const Formula::Loop& loop = formula_.loops[node.target];
      visit(loop.count, outside);
      visit(loop.tiles[node.number].initial, outside);
      visit(loop.tiles[node.number].next, with(outside, loopIsEntered));
    } else {
      forOperands(terms_, term, [&](Term operand) { visit(operand, path); });
    }
  }

  Terms& terms_;
  const Formula& formula_;
  std::set<std::pair<Term, Path>> seen_;
};

std::set<Term> variablesOf(const Terms& terms, Term term) {
  std::set<Term> variables;
  visitTerms(terms, {&term, 1}, [&](Term inner) {
    if (terms[inner].kind == Kind::Variable) variables.insert(inner);
    return terms[inner].kind != Kind::Reduce;
  });
  return variables;
}

} // namespace

LoadMasks findLoadMasks(Terms& terms, const Formula& formula, const std::map<int, LoadGuards>& guards,
                        const std::set<Term>& tested) {
  LoadMasks found;
  for (const auto& entry : PathFinder(terms, formula).pathsToLoads) {
    const std::vector<Path>& paths = entry.second;
    const int buffer = terms[entry.first].target;
    const LoadGuards& source = guards.at(buffer);
    const std::set<Term> own = variablesOf(terms, entry.first);
    const auto isOwn = [&](Term variable) { return own.contains(variable); };
    const auto testsLength = [&](Term guard) {
      const auto margin = marginOf(terms, guard);
      return margin && isKnownAtLaunch(terms, *margin);
    };
    // An exclusive scan reads the element before its own.
    const auto skipsFirst = [&](Term guard) {
      return terms[guard].is(Opcode::SLt) && terms.isZero(terms[guard].operands[0]) &&
             terms[terms[guard].operands[1]].kind == Kind::Variable;
    };
    Term mask = yes;
    for (const Term guard : paths.front())
      if (guard != loopIsEntered && guard != holdsLater && guard != mayEndEarly &&
          (source.exist || (source.isInLoop && testsLength(guard)) || skipsFirst(guard)) &&
          !terms.has(guard, content::data) && std::ranges::all_of(variablesOf(terms, guard), isOwn) &&
          std::ranges::all_of(paths, [&](const Path& path) { return path.contains(guard); }))
        mask = both(terms, mask, guard);
    const auto isMissed = [&](Term guard) {
      // An operand of a matrix multiply is too large for a gather, and keeps its view.
      if (guard == loopIsEntered) return source.includeLoop && own.size() < 2;
      if (guard == holdsLater) return source.exist;
      if (guard == mayEndEarly) return source.dependOnData;
      if (!source.exist || hasConjunct(terms, mask, guard)) return false;
      // A disjunction may hold bounds beside its tests of the data.
      const Node test = terms[terms[guard].is(Opcode::Not) ? terms[guard].operands[0] : guard];
      if (terms.has(guard, content::data)) return source.dependOnData || !simt::compares(test.code);
      const std::set<Term> variables = variablesOf(terms, guard);
      return std::ranges::all_of(variables, isOwn) ||
             (source.dependOnReader && (std::ranges::any_of(variables, isOwn) || !tested.contains(guard)));
    };
    found.masks[entry.first] = mask;
    if (std::ranges::all_of(paths, [&](const Path& path) { return std::ranges::any_of(path, isMissed); }))
      found.overread.insert(buffer);
  }
  return found;
}

} // namespace tilescope::lift::symbolic
