#include "core/lift/recognise/argmax.h"

#include "core/lift/terms/algebra.h"
#include "core/lift/terms/integers.h"
#include "core/lift/terms/sums.h"

#include <algorithm>
#include <bit>

namespace tilescope::lift::symbolic {
namespace {

using simt::Opcode;
using enum ScalarType;

/// An element that a thread's loop looks at in each iteration.
struct Contender {
  Term guard = yes;
  Term value = none;
  Term index = none;
  const LoopSummary* loop = nullptr;
  int64_t rank = 0; ///< Of its thread. Of equal values, the one with the lowest rank wins the merges.
};

class Tournament {
public:
  Tournament(Terms& terms, const Trace& trace, Extrema& extrema, Opcode best)
      : terms_(terms), trace_(trace), extrema_(extrema), best_(best),
        wins_(best == Opcode::FMax ? Order::Greater : Order::Less),
        loses_(best == Opcode::FMax ? Order::Less : Order::Greater) {}

  std::optional<Term> of(Term index) {
    const auto contest = contestOf(terms_, index);
    if (!contest || !terms_.has(contest->first, content::data)) return std::nullopt;
    const Term best = apply(terms_, best_, terms_.typeOf(contest->first),
                            {extrema_.of(contest->first), extrema_.of(contest->second)});
    if (!merge(index, best) || ties_.size() != 1 || contenders_.empty()) return std::nullopt;
    const auto rankOf = ties_.contains(Tie::ByPosition) ? bitsOfRanks() : std::optional(std::vector<int>{});
    if (!rankOf) return std::nullopt;

    terms_.setOrigin(terms_[index]);
    const ScalarType keyType = rankOf->empty() ? I32 : I64;
    const Term last = identityTerm(terms_, Opcode::SMin, keyType);
    std::map<int64_t, std::pair<const LoopSummary*, std::vector<Term>>> threads;
    for (const Contender& one : contenders_) {
      const Term isBest = apply(terms_, Opcode::FEq, I1, {one.value, best});
      threads[one.rank].first = one.loop;
      threads[one.rank].second.push_back(
          select(terms_, one.guard, select(terms_, isBest, keyOf(one.index, *rankOf), last), last));
    }
    Term least = none;
    for (const auto& [rank, own] : threads) {
      const Term found = reductionOver(terms_, Opcode::SMin, own.first->iteration, own.first->count, own.second);
      least = least == none ? found : apply(terms_, Opcode::SMin, keyType, {least, found});
    }
    const Term beatsStart = apply(terms_, best_ == Opcode::FMax ? Opcode::FGt : Opcode::FLt, I1, {best, start_->first});
    return select(terms_, beatsStart, keyType == I32 ? least : apply(terms_, Opcode::Trunc, I32, {least}),
                  start_->second);
  }

private:
  enum class Tie { ByPosition, ByLowestIndex };

  /// All threads must start alike, so that nothing else can come out if no element beats the start.
  bool startsWith(Term value, Term index) {
    if (!start_) start_ = {value, index};
    return terms_.isConstant(value) && terms_.isConstant(index) && start_ == std::pair(value, index);
  }

  /// `best` is in the form that Extrema gives.
  bool merge(Term index, Term best) {
    terms_.spend(16);
    if (terms_.isConstant(index)) return startsWith(best, index);
    if (terms_[index].kind == Kind::Result) return seen_.contains(index) ? seen_[index] == best : scan(index, best);
    const auto contest = contestOf(terms_, index);
    if (!contest || !extrema_.isNumber(contest->first) || !extrema_.isNumber(contest->second)) return false;
    std::array values{extrema_.of(contest->first), extrema_.of(contest->second)};
    std::array indices{outcomeOf(terms_, index, contest->with(wins_)), outcomeOf(terms_, index, contest->with(loses_))};
    if (apply(terms_, best_, terms_.typeOf(best), {values[0], values[1]}) != best) return false;
    const auto atTie = [&](Order order) {
      const Term chosen = outcomeOf(terms_, index, contest->with(Order::Equal), {indices[0], indices[1], order});
      const Node least = terms_[chosen];
      const bool isLeast = least.is(Opcode::SMin) &&
                           std::minmax(least.operands[0], least.operands[1]) == std::minmax(indices[0], indices[1]);
      return isLeast ? indices[order == Order::Less ? 0 : 1] : chosen;
    };
    const std::array winners{atTie(Order::Less), atTie(Order::Greater)};
    if (winners != indices && (winners[0] != winners[1] || std::ranges::count(indices, winners[0]) == 0)) return false;
    ties_.insert(winners == indices ? Tie::ByLowestIndex : Tie::ByPosition);
    const size_t first = winners[0] == indices[0] ? 0 : 1;
    return merge(indices[first], values[first]) && merge(indices[1 - first], values[1 - first]);
  }

  /// A thread's own loop, which keeps the first of its best elements.
  bool scan(Term result, Term best) {
    seen_[result] = best;
    const auto index = carryOf(terms_, trace_, result);
    for (const Term carried : index ? carriedBy(terms_, *index) : std::vector<Term>{}) {
      const auto value = carryOf(terms_, trace_, carried, index->loop);
      if (!value || !isFloat(terms_.typeOf(carried)) || extrema_.of(siblingOf(terms_, result, carried)) != best)
        continue;
      std::vector<Contender> own;
      if (!startsWith(value->initial, index->initial) || !step(*index, *value, index->next, value->next, yes, own) ||
          !ascend(own, *index->loop))
        return false;
      for (Contender& one : own)
        contenders_.push_back({one.guard, one.value, one.index, index->loop, std::ssize(seen_) - 1});
      return true;
    }
    return false;
  }

  bool step(const Carry& index, const Carry& value, Term where, Term best, Term guard, std::vector<Contender>& into) {
    if (where == index.carried) return best == value.carried;
    const Node choice = terms_[where];
    const Node kept = terms_[best];
    if (choice.is(Opcode::Select) && !terms_.has(choice.operands[0], content::data))
      return kept.is(Opcode::Select) && kept.operands[0] == choice.operands[0] && choice.operands[2] == index.carried &&
             kept.operands[2] == value.carried &&
             step(index, value, choice.operands[1], kept.operands[1], both(terms_, guard, choice.operands[0]), into);
    auto contest = contestOf(terms_, where);
    if (!contest) return false;
    if (terms_.has(contest->first, content::anyCarried)) std::swap(contest->first, contest->second);
    const Term position = outcomeOf(terms_, where, contest->with(wins_));
    const Term earlier = outcomeOf(terms_, where, contest->with(loses_));
    const auto keepsEarlier = [&](Order order) {
      return outcomeOf(terms_, where, contest->with(order), {position, earlier, Order::Greater}) == earlier;
    };
    const bool isBest = best == apply(terms_, best_, kept.type, {contest->first, contest->second}) ||
                        (outcomeOf(terms_, best, contest->with(wins_)) == contest->first &&
                         outcomeOf(terms_, best, contest->with(loses_)) == contest->second);
    if (terms_.has(contest->first, content::anyCarried) || terms_.has(position, content::data) || !isBest ||
        !keepsEarlier(Order::Equal) || !keepsEarlier(Order::Unordered) ||
        !step(index, value, earlier, contest->second, guard, into))
      return false;
    // A tie that goes to the lower index must not take the place of the start.
    if (outcomeOf(terms_, where, contest->with(Order::Equal)) != earlier && mayExceedIndices(index.initial, where))
      return false;
    into.push_back({guard, contest->first, position});
    return true;
  }

  /// A start of -1 is the largest of all indices if the choice compares them without sign.
  bool mayExceedIndices(Term start, Term choice) const {
    bool isUnsigned = false;
    visitTerms(terms_, {&choice, 1}, [&](Term term) {
      const bool isCarried = terms_.has(term, content::anyCarried);
      isUnsigned |= isCarried && terms_[term].is(Opcode::ULt);
      return isCarried;
    });
    return isUnsigned ? terms_[start].number != 0 : terms_[start].number > 0;
  }

  /// Whether the first of a thread's elements has the lowest index, and no index is negative.
  bool ascend(const std::vector<Contender>& own, const LoopSummary& loop) {
    if (own.empty() || terms_.variableOf(loop.iteration).stride != none) return false;
    std::vector<Linear> indices;
    for (const Contender& one : own) {
      const auto index = exactValueOf(terms_, one.index, false);
      if (!index || !rangeOf(terms_, *index).isNonNegative()) return false;
      indices.push_back(*index);
    }
    const auto parts = splitBy(terms_, indices.front(), loop.iteration);
    if (!parts) return false;
    indices.push_back(sum(terms_, indices.front(), parts->first));
    return std::ranges::adjacent_find(indices, [](const Linear& a, const Linear& b) {
             return a.form != b.form || a.constant >= b.constant;
           }) == indices.end();
  }

  /// For each bit of a thread's rank, the bit of its indices that equals it. A tree reverses the bits of the thread's
  /// number.
  std::optional<std::vector<int>> bitsOfRanks() {
    std::vector<int> bits;
    for (int place = 0; place < static_cast<int>(std::bit_width(seen_.size() - 1)); ++place) {
      const auto isAt = [&](int bit) {
        return std::ranges::all_of(contenders_, [&](const Contender& one) {
          const Linear index = linearOf(terms_, one.index);
          return terms_.form(index.form).divisor % (uint64_t{2} << bit) == 0 &&
                 (index.constant >> bit & 1) == (one.rank >> place & 1);
        });
      };
      int bit = 0;
      while (bit < 16 && !isAt(bit)) ++bit;
      if (bit == 16) return std::nullopt;
      bits.push_back(bit);
    }
    return bits;
  }

  /// The rank above the index. It is not folded, so that it is the same function of the index in every thread.
  Term keyOf(Term index, const std::vector<int>& bits) {
    if (bits.empty()) return index;
    const auto unfolded = [&](Opcode code, ScalarType type, Term a, Term b = none) {
      return terms_.make({.kind = Kind::Op, .code = code, .type = type, .operands = {a, b}});
    };
    Term key = unfolded(Opcode::ZExt, I64, index);
    const Term wide = key;
    for (int place = 0; place < std::ssize(bits); ++place)
      key = unfolded(Opcode::Or, I64, key,
                     unfolded(Opcode::Shl, I64, unfolded(Opcode::And, I64, wide, immediate(I64, 1 << bits[place])),
                              immediate(I64, 32 + place - bits[place])));
    return key;
  }

  Terms& terms_;
  const Trace& trace_;
  Extrema& extrema_;
  Opcode best_;
  Order wins_;
  Order loses_;
  std::optional<std::pair<Term, Term>> start_;
  std::set<Tie> ties_;
  std::map<Term, Term> seen_; ///< The index that each thread's loop has found, with its value.
  std::vector<Contender> contenders_;
};

} // namespace

std::optional<Term> asArgmax(Terms& terms, const Trace& trace, Extrema& extrema, Term index) {
  if (terms.typeOf(index) != I32) return std::nullopt;
  const auto highest = Tournament(terms, trace, extrema, Opcode::FMax).of(index);
  return highest ? highest : Tournament(terms, trace, extrema, Opcode::FMin).of(index);
}

} // namespace tilescope::lift::symbolic
