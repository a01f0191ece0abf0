#include "core/lift/recognise/online_softmax.h"

#include "core/lift/recognise/contests.h"
#include "core/lift/terms/algebra.h"
#include "core/lift/terms/sums.h"

#include <algorithm>
#include <cmath>

namespace tilescope::lift::symbolic {
namespace {

using simt::Opcode;

/// From a sum, through a product and its exponential, to what that subtracts.
constexpr int stepDepth = 5;

Term number(Terms& terms, ScalarType type, double value) { return terms.constant(type, encodeFloat(type, value)); }
Term one(Terms& terms, ScalarType type) { return number(terms, type, 1); }

Term isInfinity(Terms& terms, Term x) {
  return apply(terms, Opcode::FEq, ScalarType::I1, {x, number(terms, terms.typeOf(x), INFINITY)});
}

/// Where two infinities meet, one of them loses, and its exponential is NaN.
Term withNaNForTwoInfinities(Terms& terms, Term sum, Term maximum) {
  const ScalarType type = terms.typeOf(sum);
  const Term hasSeveral = apply(terms, Opcode::FGt, ScalarType::I1, {sum, one(terms, type)});
  return select(terms, both(terms, isInfinity(terms, maximum), hasSeveral), number(terms, type, NAN), sum);
}

OnlineSoftmax::Sum joined(Term terms, const OnlineSoftmax::Sum& a, const OnlineSoftmax::Sum& b) {
  return {terms, none, a.isOnline || b.isOnline, a.rescalesWinner || b.rescalesWinner};
}

} // namespace

/// An element of no array, which no kernel can load.
Term OnlineSoftmax::placeholder(ScalarType type) {
  return terms_.make({.kind = Kind::Load, .type = type, .target = -1});
}

std::optional<OnlineSoftmax::Exponential> OnlineSoftmax::exponentialOf(Term term) const {
  const Node node = terms_[term];
  if (!node.is(Opcode::Exp) && !node.is(Opcode::Exp2)) return std::nullopt;
  Node power = terms_[node.operands[0]];
  Term scale = none;
  if (power.is(Opcode::FMul)) {
    const size_t side = terms_.has(power.operands[0], content::data) ? 0 : 1;
    scale = power.operands[1 - side];
    power = terms_[power.operands[side]];
  }
  if (!power.is(Opcode::FSub) || terms_.has(scale, content::data | content::anyIteration)) return std::nullopt;
  return Exponential{power.operands[0], power.operands[1], node.code, scale};
}

/// A guess, which `close` checks.
Term OnlineSoftmax::maximumOf(Term sum) {
  if (const auto found = maxima_.find(sum); found != maxima_.end()) return found->second;
  const Term maximum = findMaximum(sum);
  return maxima_[sum] = maximum;
}

Term OnlineSoftmax::findMaximum(Term sum) {
  const Node node = terms_[sum];
  const auto [a, b, c] = node.operands;
  if (const auto exponential = exponentialOf(sum))
    return forms_.emplace(exponential->maximum, *exponential).first->first;
  if (node.is(Opcode::FMul) || node.is(Opcode::Fma))
    for (const auto& [weight, factor] : {std::pair(a, b), std::pair(b, a)})
      if (const auto exponential = exponentialOf(factor)) {
        earlierMaxima_[weight] = exponential->x;
        return maximumOf(factor);
      }
  if (node.is(Opcode::Fma)) return maximumOf(c);
  if (node.is(Opcode::FAdd)) return std::max(maximumOf(a), maximumOf(b));
  if (!node.is(Opcode::Select)) return none;
  std::array arms{maximumOf(b), maximumOf(c)};
  const Term known = std::ranges::max(arms);
  for (const size_t at : {0, 1})
    if (arms[at] == none && earlierMaxima_.contains(node.operands[at + 1]))
      arms[at] = earlierMaxima_[node.operands[at + 1]];
  if (known == none || std::ranges::min(arms) == none) return known;
  terms_.setOrigin(node);
  return forms_.emplace(select(terms_, a, arms[0], arms[1]), forms_.at(known)).first->first;
}

Term OnlineSoftmax::decided(Term term, const Path& path) const {
  const Node node = terms_[term];
  for (const auto& [condition, holds] : path) {
    if (node.is(Opcode::Select) && node.operands[0] == condition) return decided(node.operands[holds ? 1 : 2], path);
    const Node test = terms_[condition];
    const bool orders = test.kind == Kind::Op && simt::has(test.code, simt::trait::Less | simt::trait::Greater);
    if (node.is(Opcode::FMax) && orders &&
        std::minmax(test.operands[0], test.operands[1]) == std::minmax(node.operands[0], node.operands[1]))
      return test.operands[simt::has(test.code, simt::trait::Greater) == holds ? 0 : 1];
  }
  return term;
}

Term OnlineSoftmax::leaf(Term weight, Term x) {
  const ScalarType type = terms_.typeOf(x);
  Term power = apply(terms_, Opcode::FSub, type, {x, placeholder(type)});
  if (form_.scale != none) power = apply(terms_, Opcode::FMul, type, {power, form_.scale});
  // One exponential stands for those of the terms and those that rescale them.
  const Accuracy accuracy = form_.code == Opcode::Exp ? expAccuracy_ : exp2Accuracy_;
  const Term exponential = apply(terms_, form_.code, type, {power}, static_cast<uint8_t>(accuracy));
  const bool isOne = weight == none || weight == one(terms_, type);
  return isOne ? exponential : apply(terms_, Opcode::FMul, type, {weight, exponential});
}

bool OnlineSoftmax::isChosenBy(Term term, Term condition, int depth) const {
  const Node node = terms_[term];
  if (node.is(Opcode::Select)) return node.operands[0] == condition;
  if (const auto exponential = exponentialOf(term)) return isChosenBy(exponential->x, condition, 0);
  const auto isChosen = [&](Term operand) { return operand > condition && isChosenBy(operand, condition, depth - 1); };
  return depth > 0 && (node.is(Opcode::FAdd) || node.is(Opcode::FMul) || node.is(Opcode::Fma)) &&
         std::ranges::any_of(node.operands, isChosen);
}

/// Whether it subtracts the winner of a comparison from the loser.
bool OnlineSoftmax::isOfLoser(const Exponential& exponential) const {
  const Node low = terms_[exponential.x];
  const Node high = terms_[exponential.maximum];
  const auto [condition, first, second] = high.operands;
  return compared_.contains(std::minmax(exponential.x, exponential.maximum)) ||
         (low.is(Opcode::Select) && high.is(Opcode::Select) && low.operands == std::array{condition, second, first});
}

OnlineSoftmax::Sum OnlineSoftmax::opened(Term sum, Term maximum) {
  const std::tuple key(sum, maximum, form_.code, form_.scale);
  if (const auto found = opened_.find(key); found != opened_.end()) return found->second;
  const Sum result = opened(sum, maximum, {});
  return opened_[key] = result;
}

std::optional<OnlineSoftmax::Sum> OnlineSoftmax::openedProduct(Term weight, Term factor, Term maximum,
                                                               const Path& path) {
  const auto exponential = exponentialOf(decided(factor, path));
  if (!exponential || exponential->code != form_.code || exponential->scale != form_.scale ||
      decided(exponential->maximum, path) != maximum)
    return std::nullopt;
  const Term x = decided(exponential->x, path);
  const bool hasLost = isOfLoser(*exponential);
  if (weight == none) return Sum{.terms = leaf(none, x), .rescalesWinner = !hasLost};
  weight = decided(weight, path);
  Sum inner = opened(weight, x);
  inner.isOnline |= maximumOf(weight) != none;
  inner.rescalesWinner |= !hasLost;
  return inner;
}

/// With `maximum` for the placeholder, the result equals `sum`. With any other, it is that sum rescaled.
OnlineSoftmax::Sum OnlineSoftmax::opened(Term sum, Term maximum, const Path& path) {
  terms_.spend(8);
  sum = decided(sum, path);
  maximum = decided(maximum, path);
  const Node node = terms_[sum];
  const auto [a, b, c] = node.operands;
  terms_.setOrigin(node);
  if (terms_.isZero(sum)) return {sum};
  if (const auto total = node.kind == Kind::Result ? openedLoop(sum, maximum) : std::nullopt) return *total;
  if (maximumOf(sum) == none) return {leaf(sum, maximum)};
  // What a guard selects is a whole sum with a maximum of its own.
  if (const Node peak = terms_[maximum]; node.is(Opcode::Select) && !terms_.has(a, content::data) && path.empty()) {
    const bool isAlike = peak.is(Opcode::Select) && peak.operands[0] == a;
    const Sum chosen = opened(b, isAlike ? peak.operands[1] : maximum);
    const Sum otherwise = opened(c, isAlike ? peak.operands[2] : maximum);
    return joined(select(terms_, a, chosen.terms, otherwise.terms), chosen, otherwise);
  }

  const Node choice = node.is(Opcode::Select) ? node : terms_[maximum];
  if (const Term condition = choice.operands[0]; choice.is(Opcode::Select) && isChosenBy(sum, condition, stepDepth)) {
    compared_.insert(std::minmax(terms_[condition].operands[0], terms_[condition].operands[1]));
    const auto arm = [&](bool holds) {
      Path longer = path;
      longer.emplace_back(condition, holds);
      return opened(sum, maximum, longer);
    };
    const Sum chosen = arm(true);
    const Sum otherwise = arm(false);
    Sum either = joined(select(terms_, condition, chosen.terms, otherwise.terms), chosen, otherwise);
    either.isOnline |= chosen.terms == otherwise.terms;
    return either;
  }
  const auto added = [&](const Sum& left, Term summand) {
    summand = decided(summand, path);
    const Sum right = maximumOf(summand) == maximum && summand < (path.empty() ? sum : path.front().first)
                          ? opened(summand, maximum)
                          : opened(summand, maximum, path);
    terms_.setOrigin(node);
    return left.terms == none ? right
                              : joined(apply(terms_, Opcode::FAdd, node.type, {left.terms, right.terms}), left, right);
  };
  if (node.is(Opcode::FAdd)) return added(added({}, a), b);
  if (!node.is(Opcode::FMul) && !node.is(Opcode::Fma))
    return openedProduct(none, sum, maximum, path).value_or(Sum{leaf(sum, maximum)});
  auto product = openedProduct(a, b, maximum, path);
  if (!product) product = openedProduct(b, a, maximum, path);
  return !product ? Sum{leaf(sum, maximum)} : node.is(Opcode::Fma) ? added(*product, c) : *product;
}

std::optional<OnlineSoftmax::Sum> OnlineSoftmax::openedLoop(Term result, Term maximum) {
  const auto sum = carryOf(terms_, trace_, result);
  for (const Term carried : sum ? carriedBy(terms_, *sum) : std::vector<Term>{}) {
    const LoopSummary& loop = *sum->loop;
    const auto peak = carryOf(terms_, trace_, carried, &loop);
    if (!peak || (maximum != siblingOf(terms_, result, carried) &&
                  maximum != summedOver(terms_, loop.iteration, loop.count, carried, peak->initial, peak->next)))
      continue;
    const Term earlier = leaf(sum->carried, carried);
    Rewriter asCarried(terms_, content::anyCarried, [&](Term term) {
      return term == earlier        ? std::optional(sum->carried)
             : term == sum->carried ? std::optional(undefined)
                                    : std::nullopt;
    });
    const Sum step = opened(sum->next, peak->next);
    const Term next = asCarried(step.terms);
    if (terms_.has(next, content::gaps)) return std::nullopt;
    const Sum start = opened(sum->initial, peak->initial);
    const auto total = summedOver(terms_, loop.iteration, loop.count, sum->carried, start.terms, next);
    return total ? std::optional(Sum{*total, none, true, start.rescalesWinner || step.rescalesWinner}) : std::nullopt;
  }
  return std::nullopt;
}

std::optional<OnlineSoftmax::Sum> OnlineSoftmax::openResult(Term result) {
  const auto sum = carryOf(terms_, trace_, result);
  const Term next = sum ? maximumOf(sum->next) : none;
  for (const Term carried : next != none ? carriedBy(terms_, *sum) : std::vector<Term>{}) {
    const auto peak = carryOf(terms_, trace_, carried, sum->loop);
    if (!peak || peak->next != next) continue;
    form_ = forms_.at(next);
    const Term maximum = siblingOf(terms_, result, carried);
    auto total = openedLoop(result, maximum);
    // A loop that rescales in every step may stay a loop, and take a tile at a time.
    if (!total || total->rescalesWinner) return std::nullopt;
    total->maximum = maximum;
    return total;
  }
  return std::nullopt;
}

std::optional<OnlineSoftmax::Sum> OnlineSoftmax::open(Term term) {
  if (terms_[term].kind == Kind::Result && isFloat(terms_.typeOf(term))) return openResult(term);
  const Term maximum = isFloat(terms_.typeOf(term)) ? maximumOf(term) : none;
  if (maximum == none) return std::nullopt;
  form_ = forms_.at(maximum);
  Sum sum = opened(term, maximum);
  sum.maximum = maximum;
  return sum.isOnline ? std::optional(sum) : std::nullopt;
}

std::optional<Term> OnlineSoftmax::close(const Sum& sum, Term maximum) {
  const std::tuple key(sum.terms, maximum, sum.rescalesWinner);
  if (const auto found = closed_.find(key); found != closed_.end()) return found->second;
  const auto [entry, isNew] = contenders_.try_emplace(maximum);
  if (isNew)
    visitTerms(terms_, {&maximum, 1}, [&](Term term) {
      const Node node = terms_[term];
      entry->second.insert(term);
      return node.is(Opcode::FMax) || node.kind == Kind::List ||
             (node.kind == Kind::Reduce && node.code == Opcode::FMax) ||
             (node.is(Opcode::Select) && !contestOf(terms_, term));
    });
  const Term hole = placeholder(terms_.typeOf(maximum));
  bool isBounded = true;
  bool isWeighted = false;
  Rewriter fill(terms_, content::data, [&](Term term) -> std::optional<Term> {
    if (term < hole) return term;
    const Node node = terms_[term];
    if (node.is(Opcode::FMul) && fill(node.operands[1]) == one(terms_, node.type)) return fill(node.operands[0]);
    const auto isLeaf = [&](Term factor) { return exponentialOf(factor) && exponentialOf(factor)->maximum == hole; };
    isWeighted |= node.is(Opcode::FMul) && (isLeaf(node.operands[0]) || isLeaf(node.operands[1]));
    const auto exponential = exponentialOf(term);
    if (!isLeaf(term)) return term == hole ? std::optional(maximum) : std::nullopt;
    if (exponential->x == sum.maximum || exponential->x == maximum) return one(terms_, terms_.typeOf(term));
    isBounded &= entry->second.contains(exponential->x);
    if (sum.rescalesWinner) return std::nullopt;
    // The source adds 1 for a new maximum. That differs from `exp(x - x)` if x is infinite.
    return select(terms_, isInfinity(terms_, exponential->x), one(terms_, node.type), fill.rewriteOperands(term));
  });
  const Term plain = fill(sum.terms);
  if (!isBounded || (isWeighted && !sum.rescalesWinner)) return closed_[key] = std::nullopt;
  return closed_[key] = sum.rescalesWinner ? plain : withNaNForTwoInfinities(terms_, plain, maximum);
}

} // namespace tilescope::lift::symbolic
