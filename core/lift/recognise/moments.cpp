#include "core/lift/recognise/moments.h"

#include "core/lift/terms/algebra.h"
#include "core/lift/terms/implications.h"
#include "core/lift/terms/integers.h"
#include "core/lift/terms/sums.h"

#include <algorithm>

namespace tilescope::lift::symbolic {
namespace {

using simt::Opcode;

/// The test of the thread's loop, if threads leave it at different times.
Term testOf(const Terms& terms, const Carry& carry) {
  const Node next = terms[carry.next];
  return next.is(Opcode::Select) && next.operands[2] == carry.carried && !terms.has(next.operands[0], content::data)
             ? next.operands[0]
             : yes;
}

/// Whether the iterations that pass the test follow each other, so that a loop's counter also counts them.
bool leavesNoGaps(Terms& terms, Term test, Term iteration) {
  const auto margin = marginOf(terms, test);
  const auto parts = margin ? splitBy(terms, *margin, iteration) : std::nullopt;
  return parts && parts->first.isConstant() && (terms.form(parts->second.form).content & terms[iteration].content) == 0;
}

} // namespace

std::optional<Moments::Value> Moments::valueOf(Term term, Values& known) {
  if (const auto found = known.find(term); found != known.end()) return found->second;
  terms_.spend(8);
  auto value = compute(term, known);
  return known[term] = std::move(value);
}

std::optional<bool> Moments::holds(Term condition, Values& known) {
  if (known.contains(condition) && known[condition]) return true;
  const Node node = terms_[condition];
  const auto [a, b, unused] = node.operands;
  if (node.is(Opcode::Not) || node.is(Opcode::And)) {
    const auto first = holds(a, known);
    return !first ? first : node.code == Opcode::Not ? !*first : *first ? holds(b, known) : first;
  }
  if (node.kind != Kind::Op || !simt::compares(node.code) || terms_.isZero(a) == terms_.isZero(b)) return std::nullopt;
  const auto count = valueOf(terms_.isZero(a) ? b : a, known);
  if (!count || !count->isCount) return std::nullopt;
  return node.code == Opcode::FNe || simt::has(node.code, terms_.isZero(a) ? simt::trait::Less : simt::trait::Greater);
}

std::optional<Moments::Value> Moments::compute(Term term, Values& known) {
  const Node node = terms_[term];
  const auto [a, b, c] = node.operands;
  if (node.kind == Kind::Constant) {
    const double number = isFloat(node.type) ? decodeFloat(node.type, node.number) : static_cast<double>(node.number);
    return std::isfinite(number) ? std::optional(Value{Residue::ofReal(number), number >= 1}) : std::nullopt;
  }
  if (node.kind == Kind::Reduce) return counted(node);
  if (node.kind == Kind::Result) return &known == &values_ ? afterLoop(term) : std::nullopt;
  if (node.kind == Kind::Polynomial) {
    Value sum{Residue::ofInteger(node.number), node.number >= 0};
    for (const auto& [atoms, coefficient] : terms_.form(node.target).polynomial.terms()) {
      const auto atom = atoms.size() == 1 ? valueOf(atoms.front(), known) : std::nullopt;
      if (!atom) return std::nullopt;
      sum = {sum.number + atom->number * Residue::ofInteger(coefficient),
             sum.isCount && atom->isCount && coefficient > 0};
    }
    return sum;
  }
  if (node.kind != Kind::Op || byteSize(node.type) < 4) return std::nullopt;
  if (node.code == Opcode::Select) {
    const auto isChosen = holds(a, known);
    return isChosen ? valueOf(*isChosen ? b : c, known) : std::nullopt;
  }
  std::array<Value, 3> operands;
  Value result;
  for (size_t at = 0; at < operands.size() && node.operands[at] != none; ++at) {
    const auto operand = valueOf(node.operands[at], known);
    if (!operand) return std::nullopt;
    std::vector<int> threads;
    std::ranges::set_union(result.threads, operand->threads, std::back_inserter(threads));
    result.threads = std::move(threads);
    operands[at] = *operand;
  }
  const auto& [x, y, z] = operands;
  const auto isAtLeastZero = [&](Term own, const Value& value) { return value.isCount || terms_.isZero(own); };
  switch (node.code) {
  case Opcode::SIToF:
  case Opcode::UIToF: return x;
  case Opcode::FMax:
    return x.isCount && terms_.isConstant(b) && decodeFloat(node.type, terms_[b].number) <= 1   ? std::optional(x)
           : y.isCount && terms_.isConstant(a) && decodeFloat(node.type, terms_[a].number) <= 1 ? std::optional(y)
                                                                                                : std::nullopt;
  case Opcode::Add:
  case Opcode::FAdd:
    result.number = x.number + y.number;
    result.isCount = isAtLeastZero(a, x) && isAtLeastZero(b, y) && (x.isCount || y.isCount);
    break;
  case Opcode::FSub: result.number = x.number - y.number; break;
  case Opcode::FNeg: result.number = Residue{} - x.number; break;
  case Opcode::Mul:
  case Opcode::FMul:
  case Opcode::Fma: result.number = x.number * y.number + z.number; break;
  case Opcode::FDiv:
    if (y.number == Residue{}) return std::nullopt;
    result.number = x.number / y.number;
    break;
  default: return std::nullopt;
  }
  return result;
}

bool Moments::wishFor(Term condition) {
  const auto margin = marginOf(terms_, condition);
  if (!margin || !isKnownAtLaunch(terms_, *margin)) return false;
  int64_t& least = margins_.try_emplace(margin->form, margin->constant).first->second;
  least = std::min(least, margin->constant);
  return true;
}

/// How many iterations a thread makes.
std::optional<Moments::Value> Moments::iterationsOf(const LoopSummary& loop, Term test) {
  const auto [entry, isNew] = iterations_.try_emplace({loop.iteration, loop.count, test});
  if (!isNew || terms_.variableOf(loop.iteration).stride != none) return entry->second;
  if (test == yes && terms_.isConstant(loop.count)) return entry->second = valueOf(loop.count, values_);
  const Term zero = immediate(terms_.typeOf(loop.count), 0);
  const Term isEntered = apply(terms_, Opcode::SLt, ScalarType::I1, {zero, loop.count});
  const Term passesFirst = Rewriter(terms_, loop.iteration, zero)(test);
  // The test may also be a guard in the loop's body, which says nothing of its length.
  if (test != yes && (!leavesNoGaps(terms_, test, loop.iteration) || !wishFor(passesFirst))) return std::nullopt;
  if (!Implications(terms_).shows(passesFirst, isEntered) && !wishFor(isEntered)) return std::nullopt;
  entry->second = Value{draw(), true};
  if (test == yes) values_[loop.count] = entry->second;
  return entry->second;
}

std::optional<Moments::Value> Moments::counted(const Node& reduction) {
  if (reduction.code != Opcode::FAdd && reduction.code != Opcode::Add) return std::nullopt;
  Value total{.isCount = true};
  const std::span<const Term> members = terms_.members(reduction.operands[2]);
  for (const Term member : std::vector(members.begin(), members.end())) {
    const Node added = terms_[member];
    const bool isGuarded =
        added.is(Opcode::Select) && !terms_.has(added.operands[0], content::data) &&
        terms_.isConstant(added.operands[2]) &&
        (terms_.isZero(added.operands[2]) || added.operands[2] == identityTerm(terms_, reduction.code, reduction.type));
    const Term step = isGuarded ? added.operands[1] : member;
    const auto size = terms_.isConstant(step) ? valueOf(step, values_) : std::nullopt;
    const auto iterations = size && size->isCount
                                ? iterationsOf({.iteration = reduction.operands[0], .count = reduction.operands[1]},
                                               isGuarded ? added.operands[0] : yes)
                                : std::nullopt;
    if (!iterations) return std::nullopt;
    total.number = total.number + size->number * iterations->number;
  }
  return total;
}

/// Whether an iteration takes the moments of the elements so far to those of its own as well, the first one too.
bool Moments::updates(const Carry& mean, const Carry* squares, const Thread& thread) {
  const Residue width = Residue::ofInteger(std::ssize(thread.elements));
  for (const Residue iteration : {draw(), Residue{}}) {
    const Residue before = draw();
    const Residue deviations = draw();
    Residue count = iteration * width;
    Residue sum = count * before;
    Residue sumOfSquares = deviations + sum * before;
    Values known{{thread.test, Value{}}, {thread.loop->iteration, Value{iteration}}, {mean.carried, Value{before}}};
    if (squares != nullptr) known[squares->carried] = Value{deviations};
    std::vector<Carry> counters;
    for (const Term carried : carriedBy(terms_, squares != nullptr ? *squares : mean)) {
      const auto counter = carryOf(terms_, trace_, carried, thread.loop);
      if (!counter) return false;
      if (known.emplace(carried, Value{count}).second) counters.push_back(*counter);
    }
    for (const Term element : thread.elements) {
      const Residue x = (known[element] = Value{draw()})->number;
      count = count + Residue{1};
      sum = sum + x;
      sumOfSquares = sumOfSquares + x * x;
    }
    const auto becomes = [&](const Carry& carry, Residue expected) {
      const auto next = valueOf(carry.next, known);
      return next && next->number == expected && testOf(terms_, carry) == thread.test && terms_.isZero(carry.initial);
    };
    if (!becomes(mean, sum / count) || (squares != nullptr && !becomes(*squares, sumOfSquares - sum * sum / count)) ||
        !std::ranges::all_of(counters, [&](const Carry& counter) { return becomes(counter, count); }))
      return false;
  }
  return true;
}

std::optional<Moments::Value> Moments::afterLoop(Term result) {
  const auto carry = carryOf(terms_, trace_, result);
  if (!carry) return std::nullopt;
  Thread own{carry->loop, testOf(terms_, *carry)};
  visitTerms(terms_, {&carry->next, 1}, [&](Term term) {
    if (terms_.has(term, content::data) && !terms_.has(term, content::anyCarried)) own.elements.push_back(term);
    return terms_.has(term, content::anyCarried);
  });
  if (!own.elements.empty() && updates(*carry, nullptr, own)) {
    const auto iterations = iterationsOf(*own.loop, own.test);
    if (!iterations) return std::nullopt;
    own.count = iterations->number * Residue::ofInteger(std::ssize(own.elements));
    own.sum = draw();
    own.squares = draw();
    threads_.push_back(own);
    return Value{own.sum / own.count, false, {static_cast<int>(threads_.size() - 1)}};
  }
  for (const Term carried : carriedBy(terms_, *carry)) {
    const auto mean = carryOf(terms_, trace_, carried, carry->loop);
    // The mean does not depend on the squares, so this ends.
    if (!mean || std::ranges::count(carriedBy(terms_, *mean), carry->carried) > 0) continue;
    const auto value = valueOf(siblingOf(terms_, result, carried), values_);
    const Thread* const thread = value && value->threads.size() == 1 ? &threads_[value->threads.front()] : nullptr;
    if (thread != nullptr && value->number == thread->sum / thread->count && updates(*mean, &*carry, *thread))
      return Value{thread->squares - thread->sum * value->number, false, value->threads};
  }
  return std::nullopt;
}

Term Moments::total(const std::vector<int>& threads, const std::function<Term(Term)>& summand) {
  Term all = none;
  for (const int number : threads) {
    const Thread& thread = threads_[number];
    const ScalarType type = terms_.typeOf(thread.elements.front());
    std::vector<Term> added;
    added.reserve(thread.elements.size());
    for (const Term element : thread.elements)
      added.push_back(select(terms_, thread.test, summand(element), identityTerm(terms_, Opcode::FAdd, type)));
    const Term own = reductionOver(terms_, Opcode::FAdd, thread.loop->iteration, thread.loop->count, added);
    all = all == none ? own : apply(terms_, Opcode::FAdd, type, {all, own});
  }
  return all;
}

std::optional<Term> Moments::of(Term term) {
  const ScalarType type = terms_.typeOf(term);
  // The count passes through the same tests for empty threads.
  if (const Node choice = terms_[term]; hasFound() && choice.is(Opcode::Select))
    if (const auto isChosen = holds(choice.operands[0], values_)) return choice.operands[*isChosen ? 1 : 2];
  const auto value = isFloat(type) ? valueOf(term, values_) : std::nullopt;
  if (!value || value->threads.empty()) return std::nullopt;
  Thread all;
  for (const int number : value->threads) {
    const Thread& thread = threads_[number];
    all = {.count = all.count + thread.count, .sum = all.sum + thread.sum, .squares = all.squares + thread.squares};
  }
  const bool isMean = value->number * all.count == all.sum;
  if (!isMean && (all.squares - value->number) * all.count != all.sum * all.sum) return std::nullopt;

  const auto [entry, isNew] = formulas_.try_emplace(value->threads);
  auto& [mean, deviations] = entry->second;
  if (isNew) {
    terms_.setOrigin(terms_[term]);
    const auto combine = [&](Opcode code, Term a, Term b) { return apply(terms_, code, type, {a, b}); };
    const auto sumOf = [&](const std::function<Term(Term)>& summand) { return total(value->threads, summand); };
    const Term zero = terms_.constant(type, 0);
    const Term count = sumOf([&](Term) { return terms_.constant(type, encodeFloat(type, 1)); });
    // The second pass corrects the first, so that a large offset costs no more precision than it does in the source.
    const Term rough = combine(Opcode::FDiv, sumOf([](Term x) { return x; }), count);
    const auto centred = [&](Term x) { return combine(Opcode::FSub, x, rough); };
    const Term excess = sumOf(centred);
    const Term correction = combine(Opcode::FDiv, excess, count);
    const Term squares =
        combine(Opcode::FSub, sumOf([&](Term x) { return combine(Opcode::FMul, centred(x), centred(x)); }),
                combine(Opcode::FMul, excess, correction));
    mean = combine(Opcode::FAdd, rough, correction);
    deviations = select(terms_, apply(terms_, Opcode::FLt, ScalarType::I1, {squares, zero}), zero, squares);
  }
  return isMean ? mean : deviations;
}

std::vector<Assumption> Moments::wishes() const {
  std::vector<Assumption> all;
  if (!hasFound()) return all;
  for (const auto& [form, constant] : margins_)
    all.push_back({termOf(terms_, ScalarType::I64, {form}), -constant, "every thread must have an element", true});
  return all;
}

} // namespace tilescope::lift::symbolic
