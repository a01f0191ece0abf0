#include "core/lift/terms/sums.h"

#include "core/lift/terms/algebra.h"
#include "core/lift/terms/integers.h"
#include "core/simt/combiner.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

namespace tilescope::lift::symbolic {
namespace {

using simt::Opcode;

/// A term that is added to itself doubles its leaves.
constexpr size_t maxSummands = 1 << 17;
constexpr int maxMaskedDepth = 256;

std::optional<Opcode> ownCombiner(const Node& node) {
  if (node.kind != Kind::Op) return std::nullopt;
  if (node.code == Opcode::FSub || node.code == Opcode::Fma) return Opcode::FAdd;
  return commutes(node.code, node.type) || node.code == Opcode::And ? std::optional(node.code) : std::nullopt;
}

/// The combiner, if `sum` is `start` with more terms added.
std::optional<Opcode> extends(const Terms& terms, Term sum, Term start, int depth = maxMaskedDepth) {
  const Node node = terms[sum];
  const auto holdsStart = [&](Term operand, std::optional<Opcode> combiner) {
    return operand == start || (combiner && extends(terms, operand, start, depth - 1) == combiner);
  };
  if (depth == 0 || node.height <= terms[start].height) return std::nullopt;
  if (node.is(Opcode::Select)) {
    const auto combiner = combinerOf(terms, sum);
    const bool isFirstLonger = terms[node.operands[1]].height > terms[node.operands[2]].height;
    return combiner && holdsStart(node.operands[isFirstLonger ? 2 : 1], combiner) ? combiner : std::nullopt;
  }
  const auto combiner = ownCombiner(node);
  if (!combiner) return std::nullopt;
  const bool holds = node.code == Opcode::Fma ? holdsStart(node.operands[2], combiner)
                     : node.code == Opcode::FSub
                         ? holdsStart(node.operands[0], combiner)
                         : holdsStart(node.operands[0], combiner) || holdsStart(node.operands[1], combiner);
  return holds ? combiner : std::nullopt;
}

/// A term of a sum that is no input of it: what it has added so far, or starts from.
bool isPartialSum(const Terms& terms, Term term) {
  const Kind kind = terms[term].kind;
  return kind == Kind::Carried || kind == Kind::Reduce || kind == Kind::Dot || terms.isZero(term);
}

uint32_t shapeWithoutGuards(const Terms& terms, Term leaf) {
  const Node node = terms[leaf];
  const auto [condition, chosen, otherwise] = node.operands;
  if (!node.is(Opcode::Select) || (!terms.isConstant(chosen) && !terms.isConstant(otherwise))) return node.shape;
  const auto isIdle = [&](Term arm) { return terms.isConstant(arm) && decodeFloat(node.type, terms[arm].number) == 0; };
  return shapeWithoutGuards(terms, !terms.isConstant(otherwise) || isIdle(chosen) ? otherwise : chosen);
}

/// What stands round a part of a sum, and is put round each of its terms instead.
struct Wrapper {
  Term condition = yes;
  Term otherwise = none; ///< By default, the identity.
  Term factor = none;
};

class Flattener {
public:
  /// `repeated` has the shapes of leaves that belong together where they stand in one expression.
  Flattener(Terms& terms, Opcode combiner, const std::set<uint32_t>& repeated = {})
      : terms_(terms), combiner_(combiner), repeated_(repeated) {}

  /// Leaves out `start` once, and then sets it to `none`.
  void open(Term sum, Term& start, std::vector<Term>& into) {
    if (into.size() > maxSummands) terms_.giveUp("adds up too many terms to follow");
    const Node node = terms_[sum];
    const auto [a, b, c] = node.operands;
    terms_.setOrigin(node);
    if (node.code == Opcode::Select) {
      const bool isFirstLonger = terms_[b].height > terms_[c].height;
      Term shorter = isFirstLonger ? c : b;
      add(shorter, start, into);
      const Term guard = isFirstLonger ? a : negation(terms_, a);
      const std::vector<Wrapper> outer = guards_;
      // Each step of a loop that ends early stands inside the guard of the one before.
      if (!guards_.empty() && isStricter(guard, guards_.back().condition) && guards_.back().otherwise == none)
        guards_.pop_back();
      guards_.push_back({guard});
      open(isFirstLonger ? b : c, shorter, into);
      guards_ = outer;
    } else if (node.code == Opcode::Fma || node.code == Opcode::FSub) {
      const Term added = node.code == Opcode::Fma ? apply(terms_, Opcode::FMul, node.type, {a, b})
                                                  : apply(terms_, Opcode::FNeg, node.type, {b});
      add(node.code == Opcode::Fma ? c : a, start, into);
      into.push_back(guarded(added));
    } else {
      const bool isFirstLonger = terms_[a].height >= terms_[b].height;
      add(isFirstLonger ? a : b, start, into);
      add(isFirstLonger ? b : a, start, into);
    }
  }

  void add(Term term, Term& start, std::vector<Term>& into) {
    if (term == start)
      start = none;
    else if (const auto wrapped = unwrapped(term)) {
      guards_.push_back(wrapped->second);
      Term noStart = none;
      add(wrapped->first, noStart, into);
      guards_.pop_back();
    } else if (combinerOf(terms_, term) != combiner_ || isExpression(term, start))
      into.push_back(guarded(term));
    else
      open(term, start, into);
  }

private:
  bool isStricter(Term guard, Term other) {
    const auto margin = terms_.has(guard, content::data) ? std::nullopt : marginOf(terms_, guard);
    const auto otherMargin = margin ? marginOf(terms_, other) : std::nullopt;
    return otherMargin && margin->form == otherMargin->form && margin->constant <= otherMargin->constant;
  }

  Term guarded(Term leaf) {
    const ScalarType type = terms_.typeOf(leaf);
    for (const auto& [condition, otherwise, factor] : std::views::reverse(guards_))
      leaf = factor != none ? apply(terms_, Opcode::FMul, type, {leaf, factor})
                            : select(terms_, condition, leaf,
                                     otherwise == none ? identityTerm(terms_, combiner_, type) : otherwise);
    return leaf;
  }

  /// `c ? a + b : 0` and `max(a, b) * 2` distribute over their terms. Gives the inner sum, and what is round it.
  std::optional<std::pair<Term, Wrapper>> unwrapped(Term term) {
    const Node node = terms_[term];
    const auto [a, b, c] = node.operands;
    const bool isExtremum = combiner_ == Opcode::FMax || combiner_ == Opcode::FMin;
    const auto isSum = [&](Term inner) { return ownCombiner(terms_[inner]) == combiner_; };
    const auto isIdle = [&](Term arm) {
      return isExtremum ? terms_.isConstant(arm)
                        : (combiner_ == Opcode::FAdd || combiner_ == Opcode::Add) && terms_.isZero(arm);
    };
    if (node.is(Opcode::Select) && !terms_.has(a, content::data)) {
      if (isSum(b) && isIdle(c)) return {{b, {a, c}}};
      if (isSum(c) && isIdle(b)) return {{c, {negation(terms_, a), b}}};
    }
    if (isExtremum && node.is(Opcode::FMul) && isSum(a) && terms_.isConstant(b))
      if (const double factor = decodeFloat(node.type, terms_[b].number); factor > 0 && std::isfinite(factor))
        return {{a, {.factor = b}}};
    return std::nullopt;
  }

  /// In `s += a[i] - b[i]`, the difference is one term. The sums of `a` and of `b` could overflow, or cancel.
  bool isExpression(Term term, Term start) {
    if (repeated_.empty()) return false;
    std::vector<Term> leaves;
    Term left = start;
    Flattener(terms_, combiner_).open(term, left, leaves);
    std::map<uint32_t, int> counts;
    for (const Term leaf : leaves) {
      if (isPartialSum(terms_, leaf)) return false;
      if (const uint32_t shape = shapeWithoutGuards(terms_, leaf); repeated_.contains(shape)) ++counts[shape];
    }
    return left == start && counts.size() > 1 &&
           std::ranges::any_of(counts, [](const auto& count) { return count.second == 1; });
  }

  Terms& terms_;
  Opcode combiner_;
  std::set<uint32_t> repeated_;
  std::vector<Wrapper> guards_;
};

} // namespace

std::optional<Opcode> combinerOf(const Terms& terms, Term term) {
  const Node node = terms[term];
  if (!node.is(Opcode::Select)) return ownCombiner(node);
  const auto [condition, chosen, otherwise] = node.operands;
  return terms[chosen].height > terms[otherwise].height ? extends(terms, chosen, otherwise)
                                                        : extends(terms, otherwise, chosen);
}

void appendSummands(Terms& terms, Term sum, Opcode combiner, std::vector<Term>& into, bool isRepeated) {
  const size_t first = into.size();
  Term start = none;
  Flattener(terms, combiner).add(sum, start, into);
  if (combiner != Opcode::FAdd || into.size() == first + 1) return;
  const auto isLikeLast = [&](Term leaf) {
    return terms[leaf].shape == terms[into.back()].shape || isPartialSum(terms, leaf);
  };
  if (std::ranges::all_of(std::span(into).subspan(first), isLikeLast)) return;
  std::set<uint32_t> seen;
  std::set<uint32_t> repeated;
  for (const Term leaf : std::span(into).subspan(first))
    if (!isPartialSum(terms, leaf) && (!seen.insert(shapeWithoutGuards(terms, leaf)).second || isRepeated))
      repeated.insert(shapeWithoutGuards(terms, leaf));
  if (repeated.size() < 2) return;
  into.resize(first);
  Flattener(terms, combiner, repeated).open(sum, start, into);
}

Term reductionOver(Terms& terms, Opcode combiner, Term iteration, Term count, std::span<const Term> added) {
  const ScalarType type = terms.typeOf(added.front());
  return terms.make(
      {.kind = Kind::Reduce, .code = combiner, .type = type, .operands = {iteration, count, terms.list(added)}});
}

std::optional<Term> summedOver(Terms& terms, Term iteration, Term count, Term carried, Term initial, Term next) {
  const auto combiner = combinerOf(terms, next);
  if (!combiner) return std::nullopt;
  std::vector<Term> added;
  appendSummands(terms, next, *combiner, added, true);
  const auto isCarried = [&](Term term) {
    return terms.has(term, content::carried(terms.variableOf(iteration).depth));
  };
  if (std::erase(added, carried) != 1 || added.empty() || std::ranges::any_of(added, isCarried)) return std::nullopt;
  return apply(terms, *combiner, terms.typeOf(next),
               {initial, reductionOver(terms, *combiner, iteration, count, added)});
}

Term identityTerm(Terms& terms, Opcode combiner, ScalarType type) {
  return terms.constant(type, simt::identityOf(combiner, type));
}

void TermOrder::sort(std::span<Term> members) {
  const auto isBefore = [&](Term left, Term right) { return compare(left, right) < 0; };
  if (!std::ranges::is_sorted(members, isBefore)) std::ranges::sort(members, isBefore);
}

std::strong_ordering TermOrder::compare(Term left, Term right) {
  if (left == right) return std::strong_ordering::equal;
  const ScalarType type = terms_.typeOf(left);
  if (type != terms_.typeOf(right)) return type <=> terms_.typeOf(right);
  const auto isAtom = [&](Term term) { return !terms_.isConstant(term) && terms_[term].kind != Kind::Polynomial; };
  if (!isIndexType(type) || (isAtom(left) && isAtom(right))) return compareAtoms(left, right);
  const Linear first = linearOf(terms_, left);
  const Linear second = linearOf(terms_, right);
  return first.form == second.form ? first.constant <=> second.constant : compareForms(first.form, second.form);
}

std::strong_ordering TermOrder::compareAtoms(Term left, Term right) {
  if (left == right) return std::strong_ordering::equal;
  const Node first = terms_[left];
  const Node second = terms_[right];
  if (first.shape != second.shape) return first.shape <=> second.shape;
  if (first.kind == Kind::List && second.kind == Kind::List) {
    // Comparing may make lists, which moves these.
    const std::vector<Term> members(terms_.members(left).begin(), terms_.members(left).end());
    return compareLists(members, std::vector(terms_.members(right).begin(), terms_.members(right).end()));
  }
  if (first.kind == Kind::Op && commutes(first.code, first.type))
    return compareLists(sortedSummands(left, first.code), sortedSummands(right, first.code));
  // What is loaded says more than the guard round it.
  for (const size_t at : first.is(Opcode::Select) ? std::array<size_t, 3>{1, 2, 0} : std::array<size_t, 3>{0, 1, 2})
    if (const auto order = compare(first.operands[at], second.operands[at]); order != 0) return order;
  return first.number <=> second.number;
}

std::strong_ordering TermOrder::compareLists(std::span<const Term> left, std::span<const Term> right) {
  return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(), right.end(),
                                                [&](Term first, Term second) { return compare(first, second); });
}

/// As if each atom were far larger than those before it.
std::strong_ordering TermOrder::compareForms(int left, int right) {
  const uint64_t key = static_cast<uint64_t>(left) << 32 | static_cast<uint32_t>(right);
  if (const auto found = forms_.find(key); found != forms_.end()) return found->second;
  std::vector<Term> leading;
  int64_t sign = 0;
  const analysis::Polynomial distance = terms_.form(left).polynomial - terms_.form(right).polynomial;
  for (const auto& [monomial, coefficient] : distance.terms()) {
    std::vector<Term> atoms(monomial.begin(), monomial.end());
    sort(atoms);
    if (atoms.size() < leading.size() || (atoms.size() == leading.size() && compareLists(atoms, leading) < 0)) continue;
    leading = std::move(atoms);
    sign = coefficient;
  }
  return forms_.emplace(key, sign <=> 0).first->second;
}

const std::vector<Term>& TermOrder::sortedSummands(Term sum, Opcode combiner) {
  if (const auto found = summands_.find(sum); found != summands_.end()) return found->second;
  std::vector<Term> leaves;
  appendSummands(terms_, sum, combiner, leaves);
  sort(leaves);
  return summands_[sum] = std::move(leaves);
}

} // namespace tilescope::lift::symbolic
