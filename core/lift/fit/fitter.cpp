#include "core/lift/fit/fitter.h"

#include "core/lift/fit/indices.h"
#include "core/lift/terms/algebra.h"
#include "core/lift/terms/bits.h"
#include "core/lift/terms/integers.h"
#include "core/lift/terms/votes.h"
#include "core/rewrite/rewrite.h"

#include <algorithm>

namespace tilescope::lift::symbolic {
namespace {

using simt::Opcode;

/// Fewer terms of one shape are an expression, whose order of operations we keep.
constexpr int shortestReduction = 8;
/// A longer sum that does not fit is not tried again term by term.
constexpr size_t longestExpression = 32;
/// An op of the source that is needed more often than this stands for an array that was written out as scalars.
constexpr int maxCopies = 16;
constexpr size_t maxRememberedMembers = 1 << 16;
constexpr size_t maxFamilies = 2000;
constexpr size_t maxMembers = 1 << 24;

bool haveOneHead(const Node& a, const Node& b) {
  const bool hasPlace = a.kind == Kind::Carried || a.kind == Kind::Result;
  return a.kind == b.kind && a.code == b.code && a.type == b.type && a.detail == b.detail && a.target == b.target &&
         (hasPlace || a.number == b.number) && (a.operands[1] == none) == (b.operands[1] == none);
}

/// As in `t > 0 ? old : next`, whose arms are needed as they are.
bool choosesByIteration(Terms& terms, const Node& node) {
  const auto margin = node.is(Opcode::Select) ? marginOf(terms, node.operands[0]) : std::nullopt;
  const std::vector<simt::ValueId> atoms = terms.form(margin ? margin->form : 0).polynomial.atoms();
  return atoms.size() == 1 && terms[atoms.front()].kind == Kind::Variable && std::abs(margin->constant) <= 1;
}

/// Joins neighbouring digits, so that equal families compare equal.
Family withWholeDigits(Family family) {
  for (size_t at = family.digits.size(); at-- > 1;) {
    Digit& low = family.digits[at - 1];
    if (low.axis != family.digits[at].axis || low.stride * low.extent != family.digits[at].stride) continue;
    low.extent *= family.digits[at].extent;
    family.digits.erase(family.digits.begin() + static_cast<ptrdiff_t>(at));
  }
  return family;
}

} // namespace

Term Fitter::fit(Family family) {
  family.narrow();
  const Term first = family.members.front();
  if (terms_.has(first, content::gaps))
    terms_.giveUp(
        "computes with a value whose source could not be traced: it may come from memory that no thread has written");
  if (family.digits.empty() && !terms_.has(first, content::data | content::rows)) return first;
  std::pair key(terms_.has(first, content::anyCarried) ? openSummaries_ : decltype(openSummaries_){},
                std::move(family));
  const bool isRemembered = key.second.members.size() <= maxRememberedMembers;
  if (const auto found = isRemembered ? fitted_.find(key) : fitted_.end(); found != fitted_.end()) return found->second;

  terms_.spend(20 + std::ssize(key.second.members) / 4);
  if (fitted_.size() > maxFamilies) terms_.giveUp("is part of a formula that is too long to be of use");
  const Node head = terms_[first];
  const auto isLikeFirst = [&](Term member) {
    const Node node = terms_[member];
    return node.kind != Kind::Polynomial && node.kind != Kind::Constant && node.shape == head.shape;
  };
  terms_.setOrigin(head);
  const Term result =
      isIndexType(head.type) && !std::ranges::all_of(key.second.members, isLikeFirst)
          ? fitIndex(terms_, order_, axes_, key.second, [&](Family atoms) { return fit(std::move(atoms)); })
          : fitNode(key.second);
  if (isRemembered) fitted_.emplace(std::move(key), result);
  return result;
}

Term Fitter::fitNode(const Family& family) {
  const Term first = family.members.front();
  const Node head = terms_[first];
  if (const auto combiner = combinerOf(terms_, first);
      combiner && !choosesByIteration(terms_, head) && isReduction(first, *combiner)) {
    std::vector<Term> leaves;
    appendSummands(terms_, first, *combiner, leaves);
    try {
      return fitSum(family, *combiner, head.type,
                    [&](Term member, std::vector<Term>& into) { appendSummands(terms_, member, *combiner, into); });
    } catch (const Obstacle&) {
      const auto isPartialSum = [&](Term leaf) {
        return terms_[leaf].kind == Kind::Dot || terms_[leaf].kind == Kind::Reduce;
      };
      if (leaves.size() > longestExpression || std::ranges::any_of(leaves, isPartialSum)) throw;
    }
  }
  terms_.setOrigin(head);
  if (!std::ranges::all_of(family.members, [&](Term member) { return haveOneHead(terms_[member], head); }))
    terms_.giveUp("is not computed in the same way for every element");
  if (head.kind == Kind::Op && isFloat(head.type) && ++copies_[terms_.originOf(first)] > maxCopies)
    terms_.giveUp("would have to be written out for each element, since its results are combined in no known way");
  if (head.is(Opcode::Scan)) return fitScan(family);
  if (head.is(Opcode::Ballot)) return fit(family.map([&](Term member) { return bitsOfBallot(terms_, member); }));
  switch (head.kind) {
  case Kind::Dot: return fitDot(family);
  case Kind::Carried: return fitTile(family, openSummaries_[head.detail]);
  case Kind::Result: return fitTile(family, head.target);
  case Kind::Reduce: {
    if (std::ranges::any_of(family.members,
                            [&](Term member) { return terms_[member].operands[0] != head.operands[0]; }))
      terms_.giveUp("adds up the results of different loops");
    const Term count = fit(family.map([&](Term member) { return terms_[member].operands[1]; }));
    const Term body = fitSum(family, head.code, head.type, [&](Term member, std::vector<Term>& into) {
      const std::span<const Term> added = terms_.members(terms_[member].operands[2]);
      into.insert(into.end(), added.begin(), added.end());
    });
    return withOperands(terms_, head, {head.operands[0], count, body});
  }
  default: return fitOperands(family);
  }
}

Term Fitter::fitOperands(const Family& family) {
  const Node head = terms_[family.members.front()];
  std::array<Term, 3> operands{};
  if (head.is(Opcode::Call)) {
    std::vector<Term> arguments(terms_[head.operands[0]].number);
    for (size_t at = 0; at < arguments.size(); ++at)
      arguments[at] = fit(family.map([&](Term member) { return terms_.members(terms_[member].operands[0])[at]; }));
    return withOperands(terms_, head, {terms_.list(arguments)});
  }
  const bool sorts = head.kind == Kind::Op && commutes(head.code, head.type);
  for (size_t at = 0; at < operands.size() && head.operands[at] != none; ++at) {
    terms_.setOrigin(head);
    operands[at] = fit(family.map([&](Term member) {
      const std::array<Term, 3> own = terms_[member].operands;
      return own[sorts && order_.compare(own[1], own[0]) < 0 ? 1 - at : at];
    }));
  }
  return withOperands(terms_, head, operands);
}

/// What comes after a loop is kept apart from what comes before it, since their indices do not line up.
uint64_t Fitter::classOf(Term summand) const {
  const Node node = terms_[summand];
  const bool isIndex = isIndexType(node.type) && (node.kind == Kind::Constant || node.kind == Kind::Polynomial);
  return uint64_t{terms_.has(summand, content::counts)} << 32 | (isIndex ? 0 : node.shape);
}

/// Not if its last step only adds something else to a reduction, such as a bias.
bool Fitter::isReduction(Term sum, Opcode combiner) {
  std::vector<Term> leaves;
  appendSummands(terms_, sum, combiner, leaves);
  std::map<uint64_t, int> sizes;
  for (const Term leaf : leaves) ++sizes[classOf(leaf)];
  const auto isPartialSum = [&](Term leaf) {
    return terms_[leaf].kind == Kind::Dot || terms_[leaf].kind == Kind::Reduce;
  };
  const auto isOneOfMany = [&](Term leaf) { return isPartialSum(leaf) || sizes[classOf(leaf)] >= shortestReduction; };
  const Term last = leaves.back();
  return std::ranges::any_of(leaves, isOneOfMany) &&
         (isPartialSum(last) || sizes[classOf(last)] > 1 || terms_.isZero(last));
}

Term Fitter::reduced(Opcode combiner, const Digit& rank, Term body) {
  return terms_.make({.kind = Kind::Reduce,
                      .code = combiner,
                      .type = terms_.typeOf(body),
                      .operands = {axes_.termOf(rank), terms_.integer(ScalarType::I64, rank.extent), body}});
}

Term Fitter::fitSum(const Family& family, Opcode combiner, ScalarType type, const Summands& summandsOf) {
  const Node head = terms_[family.members.front()];
  const Term identity = identityTerm(terms_, combiner, type);
  const auto isBefore = [&](Term left, Term right) {
    return classOf(left) != classOf(right) ? classOf(left) < classOf(right) : order_.compare(left, right) < 0;
  };
  std::vector<size_t> sizes;
  std::vector<std::vector<Term>> classes;
  std::vector<Term> leaves;
  for (const Term member : family.members) {
    leaves.clear();
    summandsOf(member, leaves);
    std::erase(leaves, identity);
    if (!std::ranges::is_sorted(leaves, isBefore)) std::ranges::sort(leaves, isBefore);
    if (rewrite::isIdempotent(combiner)) leaves.erase(std::ranges::unique(leaves).begin(), leaves.end());
    terms_.setOrigin(head);
    if (leaves.size() * family.members.size() > maxMembers) terms_.giveUp("adds up too many terms to follow");
    std::vector<size_t> own;
    for (size_t at = 0; at < leaves.size(); ++at) {
      if (at == 0 || classOf(leaves[at]) != classOf(leaves[at - 1])) own.push_back(0);
      ++own.back();
      if (classes.size() < own.size()) classes.emplace_back();
      classes[own.size() - 1].push_back(leaves[at]);
    }
    if (sizes.empty()) sizes = own;
    if (own != sizes) terms_.giveUp("does not add up the same number of terms for every element");
  }
  Term total = none;
  for (size_t at = 0; at < classes.size(); ++at) {
    if (classes[at].size() != sizes[at] * family.members.size())
      terms_.giveUp("does not add up the same number of terms for every element");
    Family added{family.digits, std::move(classes[at])};
    const auto rank = sizes[at] > 1 ? std::optional(axes_.add(static_cast<int64_t>(sizes[at]), true)) : std::nullopt;
    if (rank) added.digits.insert(added.digits.begin(), *rank);
    Term part = fit(std::move(added));
    terms_.setOrigin(head);
    if (rank) part = reduced(combiner, *rank, part);
    total = total == none ? part : apply(terms_, combiner, type, {total, part});
  }
  return total == none ? identity : total;
}

Term Fitter::fitList(const Family& family, size_t operand, const Digit& rank) {
  Family lists = family.map([&](Term member) { return terms_[member].operands[operand]; });
  lists.narrow();
  Family elements{lists.digits};
  elements.digits.insert(elements.digits.begin(), rank);
  for (const Term list : lists.members) {
    if (terms_[list].number != rank.extent) terms_.giveUp("combines rows of different lengths");
    elements.members.insert(elements.members.end(), terms_.members(list).begin(), terms_.members(list).end());
  }
  return fit(std::move(elements));
}

/// A reduction under a triangular mask, which is written as a scan once the axes are settled.
Term Fitter::fitScan(const Family& family) {
  const Node head = terms_[family.members.front()];
  const auto combiner = static_cast<Opcode>(head.target);
  const Digit rank = axes_.add(terms_[head.operands[0]].number, true);
  const Term element = fitList(family, 0, rank);
  const Term length = fit(family.map([&](Term member) { return terms_[member].operands[1]; }));
  terms_.setOrigin(head);
  const Term isEarlier = apply(terms_, Opcode::SLt, ScalarType::I1, {axes_.termOf(rank), length});
  return reduced(combiner, rank, select(terms_, isEarlier, element, identityTerm(terms_, combiner, head.type)));
}

Term Fitter::fitDot(const Family& family) {
  const Node head = terms_[family.members.front()];
  const Digit depth = axes_.add(terms_[head.operands[0]].number, true);
  std::array<Term, 3> factors{};
  for (const size_t side : {0, 1}) {
    const Term factor = fitList(family, side, depth);
    terms_.setOrigin(head);
    const Opcode widen = isFloat(head.type)               ? Opcode::FConvert
                         : (head.detail >> side & 1) != 0 ? Opcode::ZExt
                                                          : Opcode::SExt;
    factors[side] = terms_.typeOf(factor) == head.type ? factor : apply(terms_, widen, head.type, {factor});
  }
  return reduced(isFloat(head.type) ? Opcode::FAdd : Opcode::Add, depth,
                 apply(terms_, isFloat(head.type) ? Opcode::FMul : Opcode::Mul, head.type, factors));
}

int Fitter::inLoop(int summary, const std::function<void(int)>& body) {
  const LoopSummary& source = trace_.loops[summary];
  if (!loops_.contains(summary)) {
    const Term count = fit({{}, {source.count}});
    loops_[summary] = static_cast<int>(formula_.loops.size());
    formula_.loops.push_back({source.op, source.iteration, count});
  }
  int& open = openSummaries_[terms_.variableOf(source.iteration).depth];
  const int outer = std::exchange(open, summary);
  body(loops_[summary]);
  open = outer;
  return loops_[summary];
}

Term Fitter::fitTile(const Family& family, int summary) {
  const Node head = terms_[family.members.front()];
  const LoopSummary& source = trace_.loops[summary];
  const std::pair key(summary, withWholeDigits(family.map([&](Term member) {
                        Node carried = terms_[member];
                        carried.kind = Kind::Carried;
                        carried.target = 0;
                        return terms_.make(carried);
                      })));
  const auto partsOf = [&](Term LoopSummary::Cell::* value) {
    return family.map([&](Term member) {
      const int64_t place = terms_[member].number;
      const auto cell = source.cells.find(place / cellBits);
      return cell == source.cells.end() ? undefined
             : head.type == ScalarType::I1
                 ? cell->second.*value
                 : part(terms_, cell->second.*value, static_cast<int>(place % cellBits), head.type);
    });
  };
  if (!tiles_.contains(key)) {
    const Term initial = fit(partsOf(&LoopSummary::Cell::initial));
    Linear position;
    for (size_t at = 0; at < family.digits.size(); ++at)
      position = sum(terms_, position,
                     scaled(terms_, linearOf(terms_, axes_.termOf(family.digits[at])),
                            static_cast<int64_t>(family.spacingOf(at))));
    inLoop(summary, [&](int loop) {
      const size_t number = formula_.loops[loop].tiles.size();
      if (number == maxCopies) throw Obstacle{source.op, "has a loop whose carried values do not form tiles"};
      formula_.loops[loop].tiles.push_back(
          {termOf(terms_, ScalarType::I32, position), initial, none, source.cells.at(head.number / cellBits).name});
      tiles_[key] = terms_.make({.kind = Kind::Carried,
                                 .type = head.type,
                                 .detail = head.detail,
                                 .target = loop,
                                 .number = static_cast<int64_t>(number),
                                 .operands = {formula_.loops[loop].tiles.back().position}});
      const Term next = fit(partsOf(&LoopSummary::Cell::next));
      formula_.loops[loop].tiles[number].next = next;
    });
  }
  Node tile = terms_[tiles_[key]];
  tile.kind = head.kind;
  return terms_.make(tile);
}

} // namespace tilescope::lift::symbolic
