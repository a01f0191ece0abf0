#include "core/lift/terms/votes.h"

#include "core/lift/terms/algebra.h"
#include "core/lift/terms/sums.h"

namespace tilescope::lift::symbolic {
namespace {

using simt::Opcode;
using enum ScalarType;

constexpr int maxNesting = 6;

std::vector<Term> votesOf(const Terms& terms, Term ballot) {
  const std::span<const Term> votes = terms.members(terms[ballot].operands[0]);
  return {votes.begin(), votes.end()};
}

/// The condition that an integer holds, if it can only be 0 or 1.
std::optional<Term> truthOf(Terms& terms, Term value, int depth = maxNesting) {
  const Node node = terms[value];
  if (node.kind == Kind::Constant)
    return node.number == 0 ? std::optional(no) : node.number == 1 ? std::optional(yes) : std::nullopt;
  if (node.is(Opcode::ZExt) && terms.typeOf(node.operands[0]) == I1) return node.operands[0];
  const bool chooses = node.is(Opcode::Select);
  if (depth == 0 || (!chooses && !node.is(Opcode::Or) && !node.is(Opcode::And))) return std::nullopt;
  const auto left = truthOf(terms, node.operands[chooses ? 1 : 0], depth - 1);
  const auto right = left ? truthOf(terms, node.operands[chooses ? 2 : 1], depth - 1) : std::nullopt;
  if (!right) return std::nullopt;
  return chooses ? select(terms, node.operands[0], *left, *right) : apply(terms, node.code, I1, {*left, *right});
}

/// When an iteration sets a flag, and to what.
struct Setting {
  Term condition = no;
  Term value = none;
};

std::optional<Setting> settingOf(Terms& terms, Term next, Term carried, int depth = maxNesting) {
  if (next == carried) return Setting{};
  if (terms.isConstant(next)) return Setting{yes, next};
  const Node node = terms[next];
  if (depth == 0 || !node.is(Opcode::Select)) return std::nullopt;
  const auto taken = settingOf(terms, node.operands[1], carried, depth - 1);
  const auto otherwise = taken ? settingOf(terms, node.operands[2], carried, depth - 1) : std::nullopt;
  if (!otherwise || (taken->value != otherwise->value && taken->value != none && otherwise->value != none))
    return std::nullopt;
  return Setting{select(terms, node.operands[0], taken->condition, otherwise->condition),
                 taken->value != none ? taken->value : otherwise->value};
}

std::optional<Setting> settingOfTruth(Terms& terms, Term next, Term carried) {
  const auto from = [&](Term before) {
    return Rewriter(terms, content::anyCarried,
                    [&](Term term) { return term == carried ? std::optional(before) : std::nullopt; })(next);
  };
  if (from(yes) == yes) return Setting{from(no), yes};
  return from(no) == no ? std::optional(Setting{negation(terms, from(yes)), no}) : std::nullopt;
}

} // namespace

std::optional<Term> equalityOfVotes(Terms& terms, Term value, Term constant) {
  if (terms[value].is(Opcode::Ballot) && (constant == immediate(I32, 0) || constant == immediate(I32, -1))) {
    Term all = yes;
    for (const Term vote : votesOf(terms, value))
      all = both(terms, all, terms.isZero(constant) ? negation(terms, vote) : vote);
    return all;
  }
  const auto truth = terms.isZero(constant) && terms.typeOf(value) != I1 ? truthOf(terms, value) : std::nullopt;
  return truth ? std::optional(negation(terms, *truth)) : std::nullopt;
}

Term countOfVotes(Terms& terms, std::span<const Term> votes) {
  Term count = immediate(I32, 0);
  for (const Term vote : votes)
    count = apply(terms, Opcode::Add, I32, {count, apply(terms, Opcode::ZExt, I32, {vote})});
  return count;
}

std::optional<Term> countOfBits(Terms& terms, Term bits) {
  const Node node = terms[bits];
  if (node.is(Opcode::Ballot)) return countOfVotes(terms, votesOf(terms, bits));
  if (!node.is(Opcode::And)) return std::nullopt;
  const bool isFirstConstant = terms.isConstant(node.operands[0]);
  const Term ballot = node.operands[isFirstConstant ? 1 : 0];
  const Term lanes = node.operands[isFirstConstant ? 0 : 1];
  if (!terms[ballot].is(Opcode::Ballot) || !terms.isConstant(lanes)) return std::nullopt;
  std::vector<Term> votes = votesOf(terms, ballot);
  for (size_t lane = 0; lane < votes.size(); ++lane)
    if ((terms[lanes].number >> lane & 1) == 0) votes[lane] = no;
  return countOfVotes(terms, votes);
}

Term bitsOfBallot(Terms& terms, Term ballot) {
  Term bits = immediate(I32, 0);
  int lane = 0;
  for (const Term vote : votesOf(terms, ballot)) {
    // Not simplified, so that lane 0 looks like the others.
    const std::array<Term, 3> operands{apply(terms, Opcode::ZExt, I32, {vote}), immediate(I32, lane++)};
    bits = apply(terms, Opcode::Or, I32,
                 {bits, terms.make({.kind = Kind::Op, .code = Opcode::Shl, .operands = operands})});
  }
  return bits;
}

std::optional<Term> flagAfter(Terms& terms, Term iteration, Term count, Term carried, Term initial, Term next) {
  const auto setting =
      terms.typeOf(next) == I1 ? settingOfTruth(terms, next, carried) : settingOf(terms, next, carried);
  if (!setting || setting->value == none || !terms.has(setting->condition, content::data) ||
      terms.has(setting->condition, content::gaps | content::carried(terms.variableOf(iteration).depth)))
    return std::nullopt;
  const Term keeps = negation(terms, setting->condition);
  return select(terms, reductionOver(terms, Opcode::And, iteration, count, {&keeps, 1}), initial, setting->value);
}

} // namespace tilescope::lift::symbolic
