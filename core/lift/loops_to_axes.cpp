#include "core/lift/passes.h"

#include "core/lift/keep_apart.h"
#include "core/lift/loop_reach.h"
#include "core/lift/recurrences.h"
#include "core/rewrite/axis_edits.h"

#include <algorithm>
#include <fmt/format.h>
#include <tl/expected.hpp>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

std::optional<std::string> obstacleInBody(const Survey& survey, const Op& loop, const Recurrences& recurrences) {
  const std::vector<Op>& ops = loop.regions.front().ops;
  const bool sharesMemory = std::ranges::any_of(ops, [&](const Op& op) {
    return accessesMemory(op.code) && survey.written.contains(op.target) &&
           !accessesSpace(survey.kernel, op, MemorySpace::Local);
  });
  for (const Op& op : ops) {
    if (!op.regions.empty()) return "contains another loop that could not be lifted";
    if (isAtomic(op.code)) return "contains an atomic";
    if (op.code == Opcode::Barrier || op.code == Opcode::WarpBarrier ? sharesMemory : synchronises(op.code))
      return "exchanges values between threads in each iteration";
    if (accessesMemory(op.code)
            ? op.isVolatile
            : !isPure(op.code) && op.code != Opcode::Yield && op.code != Opcode::Trap && !synchronises(op.code))
      return "has a side effect whose order matters";
    if ((accessesMemory(op.code) || op.code == Opcode::Trap) &&
        std::ranges::any_of(op.operands, [&](ValueId one) { return recurrences.depends(one); }))
      return "loads or stores with a value that it carries from one iteration to the next";
  }
  if (const auto& name = recurrences.obstacle())
    return fmt::format("carries {}, which is not a sum, a maximum or another reduction",
                       name->empty() ? "a value" : "'" + *name + "'");
  return std::nullopt;
}

bool isAlwaysEntered(const Survey& survey, const Op& loop) {
  return survey.facts.range(loop.operands[0]).high < survey.facts.range(loop.operands[1]).low;
}

/// A condition that holds wherever the loop runs, and that varies as little as it can.
ValueId mayBeEntered(Builder& builder, const Survey& survey, const Op& loop, ValueId live) {
  const ValueId start = loop.operands[0];
  const ValueId end = loop.operands[1];
  if (survey.variesAlong(end, ~AxisSet{0})) return live;
  const auto least = static_cast<int64_t>(survey.facts.range(start).low);
  return builder.apply(Opcode::SLt,
                       {survey.axes[start] == 0 ? start : builder.integer(builder.typeOf(end), least), end});
}

/// Whether a 64-bit loop's counter is computed in 32 bits. The launcher then tests its bound, unless that is known to
/// fit.
bool countsIn32Bits(const Survey& survey, const Op& loop, const Reach& reach) {
  return survey.facts.range(loop.operands[1]).high <= INT32_MAX ||
         (reach.hasModestStart && analysis::launchValueOf(survey.kernel, survey.facts, loop.operands[1]));
}

/// Defines the counter as a function of the axis. Gives the condition under which a point is an iteration of the loop.
ValueId defineCounter(Builder& builder, const Survey& survey, const Op& loop, const Reach& reach, int axis) {
  const ValueId start = loop.operands[0];
  const ValueId end = loop.operands[1];
  const ValueId counter = loop.regions.front().arguments.front();
  const ScalarType type = survey.kernel.typeOf(counter);
  const auto cast = [&](ValueId value, ScalarType to) {
    return builder.typeOf(value) == to ? value
                                       : builder.cast(to == ScalarType::I32 ? Opcode::Trunc : Opcode::SExt, value, to);
  };
  const ScalarType counting = countsIn32Bits(survey, loop, reach) ? ScalarType::I32 : type;
  const ValueId offset =
      builder.apply(Opcode::Mul, {builder.index(axis), cast(loop.operands[2], ScalarType::I32)}, true);
  const ValueId position = builder.apply(Opcode::Add, {cast(offset, counting), cast(start, counting)}, true);
  builder.append(
      {.code = Opcode::Add, .operands = {cast(position, type), builder.integer(type, 0)}, .results = {counter}});
  if (reach.isExact) return builder.boolean(true);
  if (!reach.needsOwnLength) return builder.apply(Opcode::SLt, {counter, end});
  return builder.apply(
      Opcode::SLt, {cast(offset, type), builder.apply(Opcode::Sub, {end, builder.apply(Opcode::SMin, {start, end})})});
}

/// An input that every iteration reads alike is read even if a size leaves the loop no iteration, and so needs no mask.
bool isReadAhead(const Survey& survey, const Op& loop, const Op& op) {
  return op.code == Opcode::Load && !survey.written.contains(op.target) &&
         analysis::launchValueOf(survey.kernel, survey.facts, loop.operands[1]);
}

/// Such an input may be absent when the loop is empty. A gather allows that, and costs nothing where each thread reads
/// one element. An operand of a matrix multiply is too large for that, and keeps its view.
void allowAbsentInputs(Kernel& kernel, const Survey& survey, const Op& loop) {
  const auto followsLoop = [&](const Op& load) {
    return findOp(survey.kernel.region, [&](const Op& outer) {
             const auto feeds = [&](ValueId value) { return survey.facts.isComputedFrom(load.index(), value); };
             return isLoop(outer.code) && std::ranges::any_of(outer.regions.front().arguments, feeds);
           }) != nullptr;
  };
  for (const Op& op : loop.regions.front().ops)
    if (isReadAhead(survey, loop, op) && !survey.variesAlong(op.index(), survey.loopAxes) && !followsLoop(op))
      kernel.buffers[op.target].isOverread = true;
}

/// The body, once, along the axis.
std::vector<ValueId> flatten(Builder& builder, const Survey& survey, const Op& loop, const Recurrences& recurrences,
                             const Reach& reach, int axis) {
  const Region& body = loop.regions.front();
  const ValueId live = defineCounter(builder, survey, loop, reach, axis);
  const ValueId isEntered = mayBeEntered(builder, survey, loop, live);

  std::set<ValueId> varying{body.arguments.front()};
  std::ranges::copy(recurrences.defineInductions(builder, axis), std::inserter(varying, varying.end()));
  for (Op op : body.ops) {
    if (op.code == Opcode::Yield || (!op.results.empty() && recurrences.depends(op.result()))) continue;
    const bool varies = std::ranges::any_of(op.operands, [&](ValueId one) { return varying.contains(one); });
    if (varies) varying.insert(op.results.begin(), op.results.end());
    op.isDistinct = false;
    const bool isSteadyInput = !varies && isReadAhead(survey, loop, op);
    if (accessesMemory(op.code) && !isSteadyInput)
      op.operands[1] = builder.apply(Opcode::And, {varies ? live : isEntered, op.predicate()});
    if (op.code == Opcode::Trap) {
      op.operands.push_back(
          varies && !reach.isExact ? live : builder.apply(Opcode::SLt, {loop.operands[0], loop.operands[1]}));
      op.operands = {allOf(builder, op.operands)};
    }
    builder.append(varies || isAlwaysEntered(survey, loop) ? std::move(op) : speculated(std::move(op)));
  }
  return recurrences.build(builder, axis, live);
}

/// The buffers that a loop stores to.
struct Stored {
  std::set<int> apart; ///< Its iterations must write different elements of these.
  /// Shared and local arrays that it fills through several stores, and does not read. These must become values later,
  /// which shows that each store keeps its own points apart.
  std::set<int> filled;
};

/// Nothing if the loop touches one element of such a buffer in every iteration.
std::optional<Stored> storedBy(const Survey& survey, const Op& loop) {
  const Region& body = loop.regions.front();
  std::map<int, int> stores;
  std::set<int> loaded;
  for (const Op& op : body.ops) {
    if (op.code == Opcode::Store) ++stores[op.target];
    if (op.code == Opcode::Load) loaded.insert(op.target);
  }
  for (const Op& op : body.ops)
    if (accessesMemory(op.code) && stores.contains(op.target) &&
        std::ranges::none_of(body.arguments, [&](ValueId one) { return survey.facts.isComputedFrom(op.index(), one); }))
      return std::nullopt;
  Stored stored;
  for (const auto& [buffer, count] : stores)
    if (survey.kernel.buffers[buffer].parameter >= 0 || loaded.contains(buffer))
      stored.apart.insert(buffer);
    else if (count > 1)
      stored.filled.insert(buffer);
  return stored;
}

int countStores(const Kernel& kernel, AxisSet avoiding) {
  const std::vector<AxisSet> axes = analysis::inferAxes(kernel);
  int count = 0;
  walk(kernel.region,
       [&](const Op& op) { count += op.code == Opcode::Store && (axes[op.index()] & avoiding) == 0 ? 1 : 0; });
  return count;
}

tl::expected<Kernel, std::string> convert(const Survey& survey, const Op& loop, bool spansGrid) {
  const Recurrences recurrences(survey, loop);
  if (auto obstacle = obstacleInBody(survey, loop, recurrences))
    return tl::unexpected<std::string>(std::move(*obstacle));
  const auto step = analysis::launchValueOf(survey.kernel, survey.facts, loop.operands[2]);
  if (!step || !step->expr.isPositive() || (!step->expr.isConstant() && !spansGrid))
    return tl::unexpected<std::string>("has a step that is not a constant");
  const auto reach = reachOf(survey, loop);
  const bool isWide = survey.kernel.typeOf(loop.operands[0]) != ScalarType::I32;
  if (!reach || (isWide && !survey.facts.range(loop.operands[0]).within(analysis::Range::of(ScalarType::I32))))
    return tl::unexpected<std::string>("has a number of iterations that depends on the data");
  if (reach->distance.expr.isConstant() && reach->distance.expr.value <= 0)
    return tl::unexpected<std::string>("has no iterations");
  const auto stored = storedBy(survey, loop);
  constexpr const char* meets = "may access in one iteration an element that another iteration writes";
  if (!stored) return tl::unexpected<std::string>(meets);
  Kernel kernel = survey.kernel;
  retireUnusedAxes(kernel);
  if (!hasRoomForAxes(kernel, 1)) return tl::unexpected<std::string>("would need more axes than a kernel can have");

  const std::string name = kernel.values[loop.regions.front().arguments.front()].name;
  const int axis = addAxis(kernel, {name.empty() ? "k" : name, Axis::Kind::Loop, 0,
                                    LaunchExpr::binary(LaunchExpr::Kind::CeilDiv, reach->distance.expr, step->expr)});
  analysis::addConditions(kernel.assumptions, reach->distance.conditions);
  analysis::addConditions(kernel.assumptions, step->conditions);
  constexpr const char* tooLong = "the loop's bound must be below 2**31";
  if (isWide && !reach->distance.expr.isConstant())
    analysis::addConditions(kernel.assumptions, {{reach->distance.expr, LaunchExpr::constant(INT32_MAX), tooLong}});
  if (isWide && survey.facts.range(loop.operands[1]).high > INT32_MAX && countsIn32Bits(survey, loop, *reach)) {
    const auto end = analysis::launchValueOf(survey.kernel, survey.facts, loop.operands[1]);
    analysis::addConditions(kernel.assumptions, end->conditions);
    analysis::addConditions(kernel.assumptions, {{end->expr + step->expr, LaunchExpr::constant(INT32_MAX), tooLong}});
  }
  if (!isAlwaysEntered(survey, loop)) allowAbsentInputs(kernel, survey, loop);
  editOps(kernel, survey, [&](Builder& builder, const Op& op) -> Replacement {
    if (&op != &loop) return std::nullopt;
    return flatten(builder, survey, loop, recurrences, *reach, axis);
  });
  simplify(kernel);
  // A store whose index has lost the counter would run once, even in a loop with no iterations.
  const auto storesInLoop = std::ranges::count(loop.regions.front().ops, Opcode::Store, &Op::code);
  const bool losesCounter = storesInLoop > 0 && !kernel.axes[axis].extent.is(1) &&
                            countStores(kernel, axisBit(axis)) > countStores(survey.kernel, 0) - storesInLoop;
  if (losesCounter || !keepPointsApart(kernel, stored->apart, axisBit(axis)) ||
      !fillsMayBeReordered(kernel, stored->filled, axis))
    return tl::unexpected<std::string>(meets);
  return kernel;
}

Outcome convertLoops(Kernel& kernel, bool spansGrid) {
  int converted = 0;
  std::set<ValueId> tried;
  std::optional<std::string> obstacle;
  for (bool progress = true; std::exchange(progress, false);) {
    if (findOp(kernel.region, [](const Op& op) { return isLoop(op.code); }) == nullptr) break;
    const Survey survey(kernel);
    walk(survey.kernel.region, [&](const Op& op) {
      const auto isInnerLoop = [&](const Op& inner) { return &inner != &op && isLoop(inner.code); };
      if (progress || !isLoop(op.code) || anyWithin(op, isInnerLoop)) return;
      if (op.code == Opcode::For && !tried.insert(op.regions.front().arguments.front()).second) return;
      auto flat = op.code == Opcode::For ? convert(survey, op, spansGrid)
                                         : tl::unexpected<std::string>("does not count upwards");
      progress = flat.has_value();
      if (progress) kernel = std::move(*flat);
      if (!progress && !obstacle)
        obstacle = fmt::format("the loop on line {} {}", userRange(op.origins).line, flat.error());
    });
    converted += progress ? 1 : 0;
  }
  if (converted == 0) return {false, obstacle.value_or("")};
  return {true, fmt::format("{} became {}", counted(converted, "loop"), converted == 1 ? "an axis" : "axes")};
}

} // namespace

Outcome loopsToAxes(Kernel& kernel) { return convertLoops(kernel, false); }

Outcome gridLoopsToAxes(Kernel& kernel) { return convertLoops(kernel, true); }

} // namespace tilescope::lift
