#include "core/prepare/passes.h"

#include "core/analysis/launch_values.h"
#include "core/rewrite/rewrite.h"

#include <algorithm>
#include <set>

namespace tilescope::prepare {
namespace {

using namespace rewrite;
using namespace simt;
using analysis::Facts;
using analysis::Range;

/// A counter with a larger constant step may be meant to wrap.
constexpr int64_t largestAssumedStep = int64_t{1} << 20;

/// The values of a loop that are the same in every iteration and could be computed before it.
class Invariants {
public:
  Invariants(const Kernel& kernel, const Op& loop) {
    const Region& body = loop.regions.front();
    varying_.insert(body.arguments.begin(), body.arguments.end());
    const bool changesMemory = anyWithin(loop, [&](const Op& op) {
      return (writesMemory(op.code) && kernel.buffers[op.target].parameter >= 0) || op.code == Opcode::Fence ||
             info(op.code).effect == Effect::BlockSync || op.code == Opcode::WarpBarrier;
    });
    bool alwaysRuns = loop.code == Opcode::Loop;
    for (const Op& op : body.ops) {
      alwaysRuns &= op.code != Opcode::ExitUnless;
      const bool steadyLoad = op.code == Opcode::Load && alwaysRuns && !changesMemory && !op.isVolatile &&
                              kernel.buffers[op.target].parameter >= 0;
      if ((!isPure(op.code) && !steadyLoad) || !std::ranges::all_of(op.operands, std::cref(*this)))
        varying_.insert(op.results.begin(), op.results.end());
    }
  }

  bool operator()(ValueId value) const { return !varying_.contains(value); }

private:
  std::set<ValueId> varying_;
};

/// Moves the ops of `body` that compute `value` before the loop. Those of a step then run even if the body does not.
void hoist(Builder& builder, Region& body, ValueId value, bool isStep) {
  std::set<ValueId> values{value};
  const auto isNeeded = [&](const Op& op) { return op.results.size() == 1 && values.contains(op.result()); };
  for (auto op = body.ops.rbegin(); op != body.ops.rend(); ++op)
    if (isNeeded(*op)) values.insert(op->operands.begin(), op->operands.end());
  for (const Op& op : body.ops)
    if (isNeeded(op)) builder.append(isStep ? speculated(op) : op);
  std::erase_if(body.ops, isNeeded);
}

/// The `step` of `argument + step`.
std::optional<ValueId> stepOf(const Facts& facts, ValueId argument, ValueId next, const Invariants& isInvariant) {
  const Op& sum = facts.definition(next);
  if (sum.code != Opcode::Add) return std::nullopt;
  for (const int side : {0, 1})
    if (sum.operands[side] == argument && isInvariant(sum.operands[1 - side])) return sum.operands[1 - side];
  return std::nullopt;
}

struct Counter {
  size_t position; ///< Among the carried values.
  ValueId bound;
  ValueId step;
  bool inclusive;
  std::vector<LaunchCondition> assumptions;
};

class CounterFinder {
public:
  CounterFinder(const Kernel& kernel, const Facts& facts, const Op& loop, bool mayAssume)
      : kernel_(kernel), facts_(facts), loop_(loop), body_(loop.regions.front()), isInvariant_(kernel, loop),
        mayAssume_(mayAssume) {}

  std::optional<Counter> find() const {
    const Op& exit = exitOf(loop_);
    for (const Op* op = body_.ops.data(); op != &exit; ++op)
      if (!isPure(op->code) && !(op->code == Opcode::Load && isInvariant_(op->result()))) return std::nullopt;
    for (size_t at = 1; at < exit.operands.size(); ++at)
      if (!positionOf(exit.operands[at])) return std::nullopt;
    const Op& test = facts_.definition(exit.operands[0]);
    if (test.code != Opcode::Ne && !ordersIntegers(test.code)) return std::nullopt;
    const bool isUnsigned = has(test.code, trait::Unsigned);
    const bool swapped = has(test.code, trait::Greater);
    return match(test, test.operands[swapped ? 1 : 0], test.operands[swapped ? 0 : 1], isUnsigned);
  }

  std::optional<size_t> positionOf(ValueId value) const {
    const auto found = std::ranges::find(body_.arguments, value);
    return found == body_.arguments.end() ? std::nullopt : std::optional<size_t>(found - body_.arguments.begin());
  }

private:
  std::optional<Counter> match(const Op& test, ValueId compared, ValueId bound, bool isUnsigned) const {
    const bool widened = facts_.isDefinedBy(compared, Opcode::SExt) || facts_.isDefinedBy(compared, Opcode::ZExt);
    const ValueId argument = widened ? facts_.definition(compared).operands[0] : compared;
    const auto position = positionOf(argument);
    const ScalarType type = kernel_.typeOf(argument);
    if (!position || !isInvariant_(bound) || byteSize(type) < 4) return std::nullopt;
    const ValueId next = body_.ops.back().operands[*position];
    const auto step = stepOf(facts_, argument, next, isInvariant_);
    if (!step) return std::nullopt;

    // A signed counter that overflowed or never moved would be undefined, so its loop counts upwards.
    const bool cannotWrap = facts_.definition(next).noSignedWrap;
    const Range steps = facts_.range(*step);
    if (steps.high <= 0 || (steps.low <= 0 && (!cannotWrap || isUnsigned))) return std::nullopt;
    if (test.code == Opcode::Ne && (!cannotWrap || widened || !facts_.isConstant(*step, 1))) return std::nullopt;
    if ((isUnsigned || widened) && !facts_.range(loop_.operands[*position]).isNonNegative()) return std::nullopt;

    const bool inclusive =
        test.code == Opcode::SLe || test.code == Opcode::SGe || test.code == Opcode::ULe || test.code == Opcode::UGe;
    Counter counter{*position, bound, *step, inclusive, {}};
    const Range bounds = facts_.range(bound);
    const Range whole = Range::of(type);
    const bool readsAsSigned = bounds.within(whole) && (!isUnsigned || bounds.isNonNegative());
    if (readsAsSigned && (cannotWrap || bounds.high + steps.high - (inclusive ? 0 : 1) <= whole.high)) return counter;
    const bool fitsArrays = readsAsSigned && !widened &&
                            (!isUnsigned || (mayAssume_ && steps.high <= largestAssumedStep)) &&
                            indexesMemory(argument, !isUnsigned);
    return fitsArrays || (mayAssume_ && assumeRoom(counter, isUnsigned, whole)) ? std::optional(counter) : std::nullopt;
  }

  /// A counter that wrapped to a negative number would then leave its array.
  bool indexesMemory(ValueId counter, bool mayBeOffset) const {
    const auto follows = [&](ValueId index) {
      const auto parts = mayBeOffset ? facts_.polynomial(index).linearIn(counter) : std::nullopt;
      return index == counter || (parts && parts->first.asConstant().value_or(0) > 0 &&
                                  std::ranges::all_of(parts->second.atoms(), std::cref(isInvariant_)));
    };
    return std::ranges::any_of(body_.ops, [&](const Op& op) {
      return accessesMemory(op.code) && follows(op.index()) && facts_.isConstant(op.predicate(), 1);
    });
  }

  /// Has the launcher test that the counter can pass the bound without wrapping.
  bool assumeRoom(Counter& counter, bool isUnsigned, const Range& whole) const {
    const auto bound = analysis::launchValueOf(kernel_, facts_, counter.bound, isUnsigned);
    const auto step = analysis::launchValueOf(kernel_, facts_, counter.step);
    if (!bound || !step || !step->conditions.empty()) return false;
    const bool isParameter = bound->expr.kind == LaunchExpr::Kind::Parameter;
    const bool isLargeStep = step->expr.isConstant() && step->expr.value > largestAssumedStep;
    if (isLargeStep || bound->expr.isConstant()) return false;
    const std::string name = isParameter ? kernel_.parameters[bound->expr.value].name : "a loop's bound";
    const std::string message = name + " must leave room for the counter of the loop that runs to it";
    counter.assumptions = bound->conditions;
    counter.assumptions.push_back(
        {bound->expr + step->expr, LaunchExpr::constant(static_cast<int64_t>(whole.high)), message});
    if (!isUnsigned && facts_.range(counter.bound).low < whole.low)
      counter.assumptions.push_back({LaunchExpr::constant(static_cast<int64_t>(whole.low)), bound->expr, message});
    return true;
  }

  const Kernel& kernel_;
  const Facts& facts_;
  const Op& loop_;
  const Region& body_;
  Invariants isInvariant_;
  bool mayAssume_;
};

/// In a loop that counts by one, `x += c` is `x0 + (counter - start) * c`.
void closeInductions(const Kernel& kernel, const Facts& facts, Builder& builder, Op& loop, Substitution& results) {
  if (!facts.isConstant(loop.operands[2], 1)) return;
  Region& body = loop.regions.front();
  const Invariants isInvariant(kernel, loop);
  for (size_t at = 1; at < body.arguments.size(); ++at) {
    const ValueId argument = body.arguments[at];
    const auto step = stepOf(facts, argument, body.ops.back().operands[at - 1], isInvariant);
    if (!step) continue;
    hoist(builder, body, *step, true);
    const ScalarType type = kernel.typeOf(argument);
    const auto valueAt = [&](Builder place, ValueId count) {
      ValueId iterations = place.apply(Opcode::Sub, {count, loop.operands[0]});
      if (kernel.typeOf(iterations) != type)
        iterations = place.cast(kernel.typeOf(iterations) < type ? Opcode::ZExt : Opcode::Trunc, iterations, type);
      return place.apply(Opcode::Add, {loop.operands[at + 2], place.apply(Opcode::Mul, {iterations, *step})});
    };
    results[loop.results[at - 1]] = valueAt(builder, builder.apply(Opcode::SMax, {loop.operands[0], loop.operands[1]}));
    Region top;
    const ValueId closed = valueAt(builder.in(top), body.arguments.front());
    inheritName(builder.body(), argument, closed);
    substitute(body, {{argument, closed}});
    body.ops.insert(body.ops.begin(), top.ops.begin(), top.ops.end());
  }
}

/// The old counter stays among the carried values, for those who read it after the loop.
std::vector<ValueId> makeCounted(Kernel& kernel, Builder& builder, Op& loop, const Counter& counter,
                                 const CounterFinder& finder) {
  Op counted{.code = Opcode::For, .origins = loop.origins};
  for (const ValueId argument : loop.regions.front().arguments)
    counted.results.push_back(kernel.addValue(kernel.values[argument]));
  std::vector<ValueId> results;
  results.reserve(loop.results.size());
  for (size_t at = 0; at < loop.results.size(); ++at)
    results.push_back(counted.results[*finder.positionOf(exitOf(loop).operands[at + 1])]);

  Region body = std::move(loop.regions.front());
  hoist(builder, body, counter.bound, false);
  hoist(builder, body, counter.step, true);
  std::erase_if(body.ops, [](const Op& op) { return op.code == Opcode::ExitUnless; });
  const ValueId old = body.arguments[counter.position];
  const ScalarType type = kernel.typeOf(old);
  ValueId end = kernel.typeOf(counter.bound) == type ? counter.bound : builder.cast(Opcode::Trunc, counter.bound, type);
  if (counter.inclusive) end = builder.apply(Opcode::Add, {end, builder.integer(type, 1)}, true);
  const ValueId fresh = kernel.addValue(kernel.values[old]);
  substitute(body, {{old, fresh}});
  body.arguments.insert(body.arguments.begin(), fresh);

  counted.operands = {loop.operands[counter.position], end, counter.step};
  counted.operands.insert(counted.operands.end(), loop.operands.begin(), loop.operands.end());
  counted.regions.push_back(std::move(body));
  builder.append(std::move(counted));
  return results;
}

Outcome countLoops(Kernel& kernel, bool mayAssume) {
  int found = 0;
  // A loop's bounds may rest on the range of another's counter, so go on while one is found.
  for (int before = -1; before != found;) {
    before = found;
    const Facts facts = Facts::of(kernel);
    // To keep the facts true, uses of old results are redirected at the end, and a loop round a new one waits a round.
    const auto firstNew = static_cast<ValueId>(kernel.values.size());
    Substitution results;
    rewriteOps(kernel, [&](Builder& builder, Op& op) -> Replacement {
      const auto isNew = [&](const Op& inner) { return !inner.results.empty() && inner.result() >= firstNew; };
      if (op.code != Opcode::Loop || anyWithin(op, isNew)) return std::nullopt;
      const CounterFinder finder(kernel, facts, op, mayAssume);
      const auto counter = finder.find();
      if (!counter) return std::nullopt;
      ++found;
      analysis::addConditions(kernel.assumptions, counter->assumptions);
      const std::vector<ValueId> counted = makeCounted(kernel, builder, op, *counter, finder);
      for (size_t at = 0; at < counted.size(); ++at) results[op.results[at]] = counted[at];
      return op.results;
    });
    substitute(kernel.region, results);
    if (before != found) simplify(kernel);
  }
  if (found == 0) return {false, "no loop counts upwards to a fixed bound"};
  // What an inner loop adds in all may be the step of an outer one.
  for (bool progress = true; progress;) {
    const Facts facts = Facts::of(kernel);
    Substitution results;
    rewriteOps(kernel, [&](Builder& builder, Op& op) -> Replacement {
      if (op.code == Opcode::For) closeInductions(kernel, facts, builder, op, results);
      return std::nullopt;
    });
    progress = !results.empty();
    substitute(kernel.region, results);
    if (progress) simplify(kernel);
  }
  return {true, std::to_string(found) + " counted"};
}

} // namespace

Outcome findCountedLoops(Kernel& kernel) { return countLoops(kernel, true); }

Outcome findSurelyCountedLoops(Kernel& kernel) { return countLoops(kernel, false); }

} // namespace tilescope::prepare
