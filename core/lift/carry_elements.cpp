#include "core/lift/passes.h"

#include "core/analysis/overlap.h"
#include "core/rewrite/survey.h"

#include <algorithm>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

/// The values of a loop's body that may differ from iteration to iteration.
std::set<ValueId> varyingIn(const Region& body) {
  std::set<ValueId> varying(body.arguments.begin(), body.arguments.end());
  for (const Op& op : body.ops)
    if (!isPure(op.code) || std::ranges::any_of(op.operands, [&](ValueId one) { return varying.contains(one); }))
      varying.insert(op.results.begin(), op.results.end());
  return varying;
}

/// A store that stands for all of the loop's accesses to its buffer, which read and write one element in every
/// iteration.
const Op* steadyStore(const Survey& survey, const Op& loop) {
  const Region& body = loop.regions.front();
  if (std::ranges::any_of(body.ops, [](const Op& op) { return !op.regions.empty(); })) return nullptr;
  const std::set<ValueId> varying = varyingIn(body);
  const analysis::Overlaps overlaps(survey.kernel, survey.facts, survey.axes);
  const bool hasFence = std::ranges::count(body.ops, Opcode::Fence, &Op::code) > 0;
  const bool ordersThreads = hasFence || std::ranges::any_of(body.ops, synchronises, &Op::code);
  for (const Op& store : body.ops) {
    if (store.code != Opcode::Store || varying.contains(store.index()) || varying.contains(store.predicate())) continue;
    const auto agrees = [&](const Op& op) {
      return !accessesMemory(op.code) || op.target != store.target ||
             (!isAtomic(op.code) && !op.isVolatile && op.index() == store.index() &&
              op.predicate() == store.predicate());
    };
    // Threads that shared the element would all write it in each iteration, so a barrier only matters to other
    // accesses.
    const auto isElsewhere = [&](const Op& op) {
      return accessesMemory(op.code) && op.target == store.target &&
             std::ranges::none_of(body.ops, [&](const Op& inner) { return &inner == &op; });
    };
    const auto isIndifferent = [&] {
      return accessesSpace(survey.kernel, store, MemorySpace::Local) ||
             (!hasFence && findOp(survey.kernel.region, isElsewhere) == nullptr);
    };
    if (std::ranges::all_of(body.ops, agrees) && (!ordersThreads || isIndifferent()) && overlaps.pointsAreApart(store))
      return &store;
  }
  return nullptr;
}

std::vector<ValueId> carry(Kernel& kernel, Builder& builder, Op loop, const Op& store) {
  Region& body = loop.regions.front();
  const std::set<ValueId> varying = varyingIn(body);
  const auto isSteady = [&](const Op& op) { return op.results.size() == 1 && !varying.contains(op.result()); };
  for (const Op& op : body.ops)
    if (isSteady(op)) builder.append(speculated(op));
  std::erase_if(body.ops, isSteady);

  const Buffer& buffer = kernel.buffers[store.target];
  ValueId predicate = store.predicate();
  if (buffer.space != MemorySpace::Local)
    predicate =
        builder.apply(Opcode::And, {predicate, builder.apply(Opcode::SLt, {loop.operands[0], loop.operands[1]})});
  const Value element{buffer.element, buffer.name + (buffer.space == MemorySpace::Local ? "" : "_value"),
                      buffer.isUnsigned};
  loop.operands.push_back(builder.load(store.target, element.type, store.index(), predicate));
  ValueId current = body.arguments.emplace_back(kernel.addValue(element));
  Substitution loaded;
  for (Op& op : std::exchange(body.ops, {})) {
    for (ValueId& operand : op.operands) operand = lookUp(loaded, operand);
    if (op.code == Opcode::Yield) op.operands.push_back(current);
    if (!accessesMemory(op.code) || op.target != store.target)
      body.ops.push_back(std::move(op));
    else if (op.code == Opcode::Load)
      loaded[op.result()] = current;
    else
      current = op.operands[2];
  }
  const std::vector<ValueId> results = loop.results;
  const ValueId last = loop.results.emplace_back(kernel.addValue(element));
  builder.append(std::move(loop));
  builder.append({.code = Opcode::Store,
                  .operands = {store.index(), predicate, last},
                  .origins = store.origins,
                  .target = store.target});
  return results;
}

/// Where its predicate is false a load gives zero, which the carried value need not be: nothing else may see it then.
bool feedsOnlyItself(const Survey& survey, const Op& loop, const Op& store) {
  if (survey.facts.isConstant(store.predicate(), 1)) return true;
  std::set<ValueId> read;
  for (const Op& op : loop.regions.front().ops) {
    const bool isOwn = accessesMemory(op.code) && op.target == store.target;
    const bool follows = std::ranges::any_of(op.operands, [&](ValueId one) { return read.contains(one); });
    if (follows && !isOwn && (!isPure(op.code) || crossesLanes(op.code))) return false;
    if (follows || isOwn) read.insert(op.results.begin(), op.results.end());
  }
  return true;
}

} // namespace

Outcome carryElements(Kernel& kernel) {
  const auto storesInLoop = [](const Op& op) {
    return op.code == Opcode::For && std::ranges::count(op.regions.front().ops, Opcode::Store, &Op::code) > 0;
  };
  if (findOp(kernel.region, storesInLoop) == nullptr) return {};
  const Survey survey(kernel);
  const int carried = editOps(kernel, survey, [&](Builder& builder, const Op& op) -> Replacement {
    const Op* store = storesInLoop(op) ? steadyStore(survey, op) : nullptr;
    if (store == nullptr || !feedsOnlyItself(survey, op, *store)) return std::nullopt;
    return carry(kernel, builder, op, *store);
  });
  return {carried > 0,
          carried > 0 ? counted(carried, "loop") + " kept in a variable the array element that each iteration updated"
                      : ""};
}

} // namespace tilescope::lift
