#include "core/analysis/meetings.h"

#include "core/analysis/launch_values.h"
#include "core/base/walk.h"

#include <algorithm>
#include <set>

namespace tilescope::analysis {
namespace {

using namespace simt;

/// The loops round either access, but for the `kept` outermost of those round both.
std::vector<const Op*> loopsWithin(const Access& a, const Access& b, size_t kept) {
  std::vector<const Op*> loops;
  for (const Access* access : {&a, &b}) {
    size_t depth = 0;
    for (const Enclosing& enclosing : access->path)
      if (isLoop(enclosing.op->code) && depth++ >= kept) loops.push_back(enclosing.op);
  }
  return loops;
}

bool ordersOrExchanges(const Op& op) { return ordersThreads(op) || exchangesValues(op); }

/// Whether another thread's `later` may be ordered after `earlier`, where `loops` may go round between the two.
bool ordersOtherThreads(const Access& earlier, const Access& later, const std::vector<const Op*>& loops) {
  const bool reads = earlier.op->code != Opcode::Store;
  if (earlier.syncsBefore != later.syncsBefore || (reads && earlier.exchangesBefore != later.exchangesBefore))
    return true;
  return std::ranges::any_of(
      loops, [&](const Op* loop) { return anyWithin(*loop, reads ? ordersOrExchanges : ordersThreads); });
}

bool followsInOneIteration(const Access& earlier, const Access& later) {
  for (size_t depth = 0; depth < std::min(earlier.path.size(), later.path.size()); ++depth)
    if (earlier.path[depth].op == later.path[depth].op && earlier.path[depth].region != later.path[depth].region &&
        !anyWithin(*earlier.path[depth].op, ordersOrExchanges))
      return false;
  return earlier.position < later.position;
}

/// The largest power of two that divides every value of it.
int64_t powerOfTwoIn(const Polynomial& polynomial) {
  uint64_t bits = uint64_t{1} << 30;
  for (const auto& [monomial, coefficient] : polynomial.terms()) bits |= static_cast<uint64_t>(coefficient);
  return static_cast<int64_t>(bits & -bits);
}

/// That counters are past their starts, and what a bound such as `n / 2` says of `n`.
void assumeBounds(Prover& prover, const Facts& facts, const Access& access, int point) {
  std::vector<ValueId> bounds = facts.conjuncts(access.op->predicate());
  for (const auto& [op, region] : access.path) {
    if (op->code == Opcode::If) std::ranges::copy(facts.conjuncts(op->operands[0]), std::back_inserter(bounds));
    if (op->code != Opcode::For) continue;
    bounds.push_back(op->operands[1]);
    if (facts.isExact(op->operands[0]))
      prover.assumeAtLeast(prover.formOf(region->arguments.front(), point) - prover.formOf(op->operands[0], point), 0);
  }
  for (ValueId bound : bounds) {
    if (facts.isDefinedBy(bound, Opcode::SLt)) bound = facts.definition(bound).operands[1];
    const Op& op = facts.definition(bound);
    const bool divides = op.code == Opcode::SDiv || op.code == Opcode::AShr;
    const Range by = divides ? facts.range(op.operands[1]) : Range{0, 0};
    if (by.low < 1 || by.low != by.high || by.low > 16 || !facts.isExact(op.operands[0])) continue;
    const Polynomial quotient = prover.formOf(bound, point);
    const Polynomial divisor(ScalarType::I64,
                             static_cast<int64_t>(op.code == Opcode::SDiv ? by.low : Wide{1} << by.low));
    if (prover.showsAtLeast(quotient, 1))
      prover.assumeAtLeast(prover.formOf(op.operands[0], point) - quotient * divisor, 0);
  }
}

Polynomial renamed(const Polynomial& polynomial, const std::map<ValueId, ValueId>& names) {
  Polynomial result(polynomial.type());
  for (const auto& [atoms, coefficient] : polynomial.terms()) {
    Polynomial::Monomial monomial = atoms;
    for (ValueId& atom : monomial) atom = names.contains(atom) ? names.at(atom) : atom;
    std::ranges::sort(monomial);
    result.add(monomial, coefficient);
  }
  return result;
}

} // namespace

bool mayFollow(const Access& earlier, const Access& later) {
  return followsInOneIteration(earlier, later) || !commonLoops(earlier, later).empty();
}

bool Meetings::rulesOut(const Access& earlier, const Access& later) {
  if (!mayFollow(earlier, later)) return true;
  if (byteSize(kernel_.accessType(*earlier.op)) != byteSize(kernel_.accessType(*later.op)) ||
      earlier.index.type() != later.index.type())
    return false;
  if (differInResidue(earlier.index, later.index) || shows(earlier, later, assumed_)) return true;
  for (Assumed& candidate : candidates(earlier, later))
    if (shows(earlier, later, candidate)) {
      assumed_ = std::move(candidate);
      return true;
    }
  return false;
}

bool Meetings::shows(const Access& earlier, const Access& later, const Assumed& assumed) {
  return (!followsInOneIteration(earlier, later) || showsApart(earlier, later, nullptr, assumed)) &&
         std::ranges::all_of(commonLoops(earlier, later),
                             [&](const Op* loop) { return showsApart(earlier, later, loop, assumed); });
}

bool Meetings::showsApart(const Access& earlier, const Access& later, const Op* loop, const Assumed& assumed) {
  const std::vector<const Op*> common = commonLoops(earlier, later);
  const std::vector<const Op*> running = loopsWithin(earlier, later, std::ranges::find(common, loop) - common.begin());
  const bool threadsDiffer = ordersOtherThreads(earlier, later, running);
  if (loop != nullptr && !threadsDiffer && accesses_.iterationsAreApart(*loop, earlier, later)) return true;
  if (--proofsLeft_ < 0) return false;

  std::map<ValueId, bool> known;
  const std::function<bool(ValueId)> differs = [&](ValueId value) {
    if (const auto found = known.find(value); found != known.end()) return found->second;
    if (threadsDiffer && (axes_[value] & kernel_.axesOfKind(Axis::Kind::Thread)) != 0) return true;
    const Op& op = facts_.definition(value);
    const auto variesIn = [&](const Op* each) { return accesses_.variesIn(value, *each); };
    const bool result =
        std::ranges::any_of(running, variesIn) && (!isPure(op.code) || std::ranges::any_of(op.operands, differs));
    return known[value] = result;
  };
  Prover prover(kernel_, facts_, differs);
  for (const auto& [low, high] : assumed.orders)
    prover.assumeAtLeast(low ? prover.formOf(high) - prover.formOf(*low) : prover.formOf(high), low ? 0 : 1);
  overlaps_.assumeGuards(prover, *earlier.op, 0);
  overlaps_.assumeGuards(prover, *later.op, 1);
  const auto gain = [&](ValueId value) { return prover.formOf(value, 1) - prover.formOf(value, 0); };
  for (const auto& [counter, start, step, least] : loop != nullptr ? countersOf(*loop) : std::vector<Counter>{}) {
    if (std::ranges::any_of(step.atoms(), differs) || (differs(start) && !facts_.isExact(start))) continue;
    const Polynomial moved = (gain(counter) - gain(start)) * Polynomial(ScalarType::I64, least > 0 ? 1 : -1);
    prover.assumeAtLeast(moved, std::abs(least));
    if (!step.asConstant()) prover.assumeAtLeast(moved - prover.formOf(step), 0);
  }
  const Polynomial first = renamed(overCounters(earlier), assumed.equals);
  const Polynomial distance = prover.formOf(renamed(overCounters(later), assumed.equals), 1) - prover.formOf(first, 0);
  if (prover.showsNonZero(distance)) return true;
  // More givens reach further, but also lead the search astray.
  assumeBounds(prover, facts_, earlier, 0);
  assumeBounds(prover, facts_, later, 1);
  return prover.showsNonZero(distance) || std::ranges::any_of(first.atoms(), [&](ValueId row) {
           return facts_.isDefinedBy(row, Opcode::Yield) && differs(row) && showsNonZeroByRows(prover, distance, row);
         });
}

std::vector<Meetings::Counter> Meetings::countersOf(const Op& loop) {
  const Region& body = loop.regions.front();
  if (loop.code == Opcode::For) {
    const ValueId step = loop.operands[2];
    const auto least = static_cast<int64_t>(std::max<Wide>(facts_.range(step).low, 1));
    return {{body.arguments.front(), loop.operands[0],
             facts_.isExact(step) ? facts_.polynomial(step) : Polynomial(ScalarType::I64, least), least}};
  }
  // A counter that wrapped would leave its array.
  std::vector<Counter> counters;
  for (size_t at = 0; at < body.arguments.size(); ++at) {
    const ValueId value = body.arguments[at];
    if (kernel_.typeOf(value) != ScalarType::I32 && kernel_.typeOf(value) != ScalarType::I64) continue;
    const Polynomial step = facts_.polynomial(body.ops.back().operands[at]) - facts_.polynomial(value);
    if (const int64_t size = step.asConstant().value_or(0); size != 0) {
      counters.push_back({value, loop.operands[at], step, size});
    } else if (const auto onHost = launchValueOf(kernel_, facts_, step);
               onHost && onHost->expr.isPositive() && areAssumed(kernel_, onHost->conditions)) {
      addConditions(stepLimits_, {{onHost->expr, LaunchExpr::constant(INT32_MAX)}});
      counters.push_back({value, loop.operands[at], step, powerOfTwoIn(step)});
    }
  }
  return counters;
}

Polynomial Meetings::overCounters(const Access& access) const {
  std::map<ValueId, ValueId> counters;
  for (const auto& [op, region] : access.path)
    for (const ValueId atom : access.index.atoms())
      for (const ValueId counter : region->arguments)
        if (accesses_.standsFor(atom, counter)) counters[atom] = counter;
  return renamed(access.index, counters);
}

bool Meetings::isSize(ValueId value) const {
  const auto size = launchValueOf(kernel_, facts_, value);
  return size && size->expr.kind == LaunchExpr::Kind::Parameter;
}

/// Each adds to the one before: the sizes that only one index has equal the other's; strides are positive; and a
/// stride is as long as one of the loops.
std::vector<Meetings::Assumed> Meetings::candidates(const Access& a, const Access& b) const {
  std::vector<Assumed> found;
  Assumed next = assumed_;
  const auto sizesOnlyIn = [&](const Access& one, const Access& other) {
    std::vector<ValueId> sizes;
    std::ranges::set_difference(renamed(one.index, next.equals).atoms(), renamed(other.index, next.equals).atoms(),
                                std::back_inserter(sizes));
    std::erase_if(sizes, [&](ValueId atom) { return !isSize(atom); });
    return sizes;
  };
  if (const auto own = sizesOnlyIn(a, b), others = sizesOnlyIn(b, a); !own.empty() && own.size() == others.size()) {
    for (size_t at = 0; at < own.size(); ++at) next.equals[others[at]] = own[at];
    found.push_back(next);
  }
  std::set<ValueId> strides;
  const Polynomial index = renamed(a.index, next.equals);
  for (const auto& [monomial, coefficient] : index.terms())
    for (const ValueId atom : monomial)
      if (monomial.size() > 1 && isSize(atom)) strides.insert(atom);
  if (strides.empty()) return found;
  for (const ValueId stride : strides)
    if (std::ranges::count(next.orders, stride, &Order::high) == 0) next.orders.push_back({std::nullopt, stride});
  found.push_back(next);
  for (const Enclosing& enclosing : a.path)
    for (const ValueId stride : strides)
      if (enclosing.op->code == Opcode::For && enclosing.op->operands[1] != stride && isSize(enclosing.op->operands[1]))
        found.emplace_back(next).orders.push_back({enclosing.op->operands[1], stride});
  return found;
}

std::vector<LaunchCondition> Meetings::conditions() const {
  std::vector<LaunchCondition> conditions = stepLimits_;
  const auto onHost = [&](ValueId value) {
    const LaunchValue size = *launchValueOf(kernel_, facts_, value);
    if (!areAssumed(kernel_, size.conditions)) addConditions(conditions, size.conditions);
    return size.expr;
  };
  for (const auto& [one, other] : assumed_.equals)
    addConditions(conditions, {{onHost(one), onHost(other)}, {onHost(other), onHost(one)}});
  for (const auto& [low, high] : assumed_.orders)
    addConditions(conditions, {{low ? onHost(*low) : LaunchExpr::constant(1), onHost(high)}});
  return conditions;
}

} // namespace tilescope::analysis
