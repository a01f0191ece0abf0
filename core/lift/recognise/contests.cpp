#include "core/lift/recognise/contests.h"

#include "core/lift/terms/algebra.h"
#include "core/lift/terms/sums.h"

#include <cmath>

namespace tilescope::lift::symbolic {
namespace {

using simt::Opcode;

bool isLogic(const Node& node) { return node.type == ScalarType::I1 && (node.is(Opcode::And) || node.is(Opcode::Not)); }

std::optional<bool> holds(const Terms& terms, Term condition, std::span<const Contest> contests) {
  const Node node = terms[condition];
  const auto [a, b, unused] = node.operands;
  if (isLogic(node)) {
    const auto left = holds(terms, a, contests);
    if (node.code == Opcode::Not) return left ? std::optional(!*left) : std::nullopt;
    const auto right = holds(terms, b, contests);
    return left == false || right == false ? std::optional(false) : left && right ? std::optional(true) : std::nullopt;
  }
  for (const auto& [first, second, order] : contests) {
    if (node.kind != Kind::Op || first == none || std::minmax(a, b) != std::minmax(first, second)) continue;
    if (node.code == Opcode::FNe) return order != Order::Equal;
    if (order == Order::Unordered) return false;
    if (order == Order::Equal)
      return node.code == Opcode::FEq || node.code == Opcode::Eq || simt::has(node.code, simt::trait::OrEqual);
    return simt::has(node.code, (order == Order::Less) == (a == first) ? simt::trait::Less : simt::trait::Greater);
  }
  return std::nullopt;
}

bool endsIn(const Terms& terms, Term choice, const Contest& contest) {
  choice = outcomeOf(terms, choice, contest);
  const Node node = terms[choice];
  return choice == contest.first || choice == contest.second ||
         (node.is(Opcode::Select) && endsIn(terms, node.operands[1], contest) &&
          endsIn(terms, node.operands[2], contest));
}

/// The maximum or the minimum, if the choice is one between numbers.
std::optional<Opcode> extremumOf(const Terms& terms, Term choice, const Contest& contest) {
  const Term high = outcomeOf(terms, choice, contest.with(Order::Greater));
  const Term low = outcomeOf(terms, choice, contest.with(Order::Less));
  if (std::minmax(high, low) != std::minmax(contest.first, contest.second) ||
      !endsIn(terms, choice, contest.with(Order::Equal)))
    return std::nullopt;
  return high == contest.first ? Opcode::FMax : Opcode::FMin;
}

} // namespace

std::optional<Contest> contestOf(const Terms& terms, Term choice) {
  if (!terms[choice].is(Opcode::Select)) return std::nullopt;
  std::optional<Contest> found;
  const Term condition = terms[choice].operands[0];
  visitTerms(terms, {&condition, 1}, [&](Term term) {
    const Node node = terms[term];
    if (!found && node.kind == Kind::Op && simt::info(node.code).signature == simt::Signature::FloatCompare &&
        node.operands[0] != node.operands[1])
      found = {node.operands[0], node.operands[1]};
    return isLogic(node);
  });
  return found;
}

Term outcomeOf(const Terms& terms, Term choice, const Contest& contest, const Contest& tie) {
  const std::array contests{contest, tie};
  for (Node node = terms[choice]; node.is(Opcode::Select); node = terms[choice]) {
    const auto taken = holds(terms, node.operands[0], contests);
    if (!taken) break;
    choice = node.operands[*taken ? 1 : 2];
  }
  return choice;
}

Term Extrema::of(Term term) {
  if (const auto known = found_.find(term); known != found_.end()) return known->second;
  terms_.spend(4);
  const Term result = find(term);
  return found_[term] = result;
}

Term Extrema::find(Term term) {
  const Node node = terms_[term];
  const auto [a, b, c] = node.operands;
  if (node.is(Opcode::FMax) || node.is(Opcode::FMin)) return withOperands(terms_, node, {of(a), of(b)});
  if (const auto contest = contestOf(terms_, term)) {
    const auto code = extremumOf(terms_, term, *contest);
    if (!code || !isNumber(term)) return term;
    return withOperands(terms_, {.kind = Kind::Op, .code = *code, .type = node.type, .origin = node.origin},
                        {of(contest->first), of(contest->second)});
  }
  if (node.is(Opcode::Select)) return withOperands(terms_, node, {a, of(b), of(c)});
  const auto carry = node.kind == Kind::Result ? carryOf(terms_, trace_, term) : std::nullopt;
  if (!carry || !isNumber(term)) return term;
  Extrema inside(terms_, trace_, carry->loop, ignoresNaN_);
  inside.numbers_[carry->carried] = true;
  return summedOver(terms_, carry->loop->iteration, carry->loop->count, carry->carried, of(carry->initial),
                    inside.of(carry->next))
      .value_or(term);
}

bool Extrema::isNumber(Term term) {
  if (ignoresNaN_) return true;
  if (const auto known = numbers_.find(term); known != numbers_.end()) return known->second;
  const bool result = showsNumber(term);
  return numbers_[term] = result;
}

bool Extrema::showsNumber(Term term) {
  const Node node = terms_[term];
  const auto [a, b, c] = node.operands;
  if (node.kind == Kind::Constant) return !std::isnan(decodeFloat(node.type, node.number));
  if (node.is(Opcode::FMax) || node.is(Opcode::FMin)) return isNumber(a) || isNumber(b);
  if (const auto contest = contestOf(terms_, term); contest && extremumOf(terms_, term, *contest)) {
    const Term kept = outcomeOf(terms_, term, contest->with(Order::Unordered));
    return (kept == contest->first || kept == contest->second) && isNumber(kept);
  }
  if (node.is(Opcode::Select)) return isNumber(b) && isNumber(c);
  const auto carry = carryOf(terms_, trace_, term, loop_);
  if (!carry || !(node.kind == Kind::Result ? isNumber(carry->initial)
                                            : Extrema(terms_, trace_, nullptr).isNumber(carry->initial)))
    return false;
  Extrema inside(terms_, trace_, nullptr);
  inside.numbers_[carry->carried] = true;
  return inside.isNumber(carry->next);
}

} // namespace tilescope::lift::symbolic
