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

/// A value that each iteration of a loop moves one way.
struct Counter {
  ValueId value;
  ValueId start;
  Polynomial step; ///< Positive, unless it is a constant.
  int64_t least;   ///< The step that is nearest to zero.
};

std::vector<Counter> countersOf(const Facts& facts, const Op& loop) {
  const Region& body = loop.regions.front();
  if (loop.code == Opcode::For) {
    const ValueId step = loop.operands[2];
    const auto least = static_cast<int64_t>(std::max<Wide>(facts.range(step).low, 1));
    return {{body.arguments.front(), loop.operands[0],
             facts.isExact(step) ? facts.polynomial(step) : Polynomial(ScalarType::I64, least), least}};
  }
  std::vector<Counter> counters;
  for (size_t at = 0; at < body.arguments.size(); ++at) {
    const ValueId next = body.ops.back().operands[at];
    if (!facts.definition(next).noSignedWrap) continue;
    const Polynomial step = facts.polynomial(next) - facts.polynomial(body.arguments[at]);
    if (const int64_t size = step.asConstant().value_or(0); size != 0)
      counters.push_back({body.arguments[at], loop.operands[at], step, size});
  }
  return counters;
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
  if (loop != nullptr && !threadsDiffer && accesses_.tripsAreApart(*loop, earlier, later)) return true;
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
  for (const auto& [counter, start, step, least] :
       loop != nullptr ? countersOf(facts_, *loop) : std::vector<Counter>{}) {
    if (std::ranges::any_of(step.atoms(), differs) || (differs(start) && !facts_.isExact(start))) continue;
    const Polynomial sign(ScalarType::I64, least > 0 ? 1 : -1);
    for (const ValueId atom : earlier.index.atoms()) {
      if (!accesses_.standsFor(atom, counter)) continue;
      const Polynomial moved = (gain(atom) - gain(start)) * sign;
      prover.assumeAtLeast(moved, std::abs(least));
      if (!step.asConstant()) prover.assumeAtLeast(moved - prover.formOf(step), 0);
    }
  }
  return prover.showsNonZero(prover.formOf(renamed(later.index, assumed.equals), 1) -
                             prover.formOf(renamed(earlier.index, assumed.equals), 0));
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
  std::vector<LaunchCondition> conditions;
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
