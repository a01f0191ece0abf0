#include "core/tile/lower/sweeps.h"

#include "core/analysis/axes.h"
#include "core/tile/lower/collectives.h"
#include "core/tile/lower/contraction.h"
#include "core/tile/lower/ops.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

using Simt = simt::Opcode;

using SweepBody = std::function<std::vector<ValueId>(const std::vector<ValueId>&)>;

/// Lowers what the value is computed from and does not vary along `closed`.
void hoist(Context& context, simt::ValueId value, simt::AxisSet closed, std::set<simt::ValueId>& seen) {
  const Source& source = context.source;
  if (!seen.insert(value).second) return;
  if ((source.axes[value] & source.looped & (closed | ~context.positions.open())) == 0) {
    context.values.get(value);
    return;
  }
  const simt::Op& op = *source.definitions[value].op;
  for (const simt::ValueId operand : op.operands) hoist(context, operand, closed | op.axes, seen);
}

/// Stores may come in any order, so the axis with the most work of its own goes outside, where that is done least.
const Placement& outermostOf(const Source& source, simt::AxisSet axes, const simt::Op& sink) {
  const auto workAlong = [&](const Placement& placement) {
    int work = (axes & simt::axisBit(placement.axis)) != 0 ? 1 : 0;
    for (simt::ValueId value = 0; sink.code == Simt::Store && value < std::ssize(source.axes); ++value)
      work +=
          (source.axes[value] & axes) == simt::axisBit(placement.axis) && isFloat(source.kernel.typeOf(value)) ? 1 : 0;
    return work;
  };
  return *std::ranges::max_element(source.schedule.placements, {}, workAlong);
}

/// Under a causal mask, the sweep ends where the tile's longest row does.
ValueId sweptExtent(Context& context, int axis, simt::AxisSet closed, const std::vector<const simt::Op*>& sinks) {
  const Source& source = context.source;
  const ValueId extent = context.positions.extentOf(axis);
  const auto hasNoMask = [](const simt::Op* sink) { return sink->code == Simt::Contract || sink->code == Simt::Trap; };
  if (std::ranges::any_of(sinks, hasNoMask)) return extent;
  for (const simt::ValueId guard : source.facts.conjuncts(sinks.front()->predicate())) {
    const simt::Op& test = source.facts.definition(guard);
    const auto isGuarded = [&](const simt::Op* sink) { return source.facts.implies(sink->predicate(), guard); };
    if (test.code != Simt::SLt || !source.facts.isDefinedBy(test.operands[0], Simt::Index) ||
        source.facts.definition(test.operands[0]).target != axis || !std::ranges::all_of(sinks, isGuarded) ||
        (source.axes[test.operands[1]] & source.looped & (closed | ~context.positions.open())) != 0)
      continue;
    const Lanes ends = context.values.get(test.operands[1]);
    const Lanes longest =
        context.lanes.reduce({context.builder.convert(ends.id, int32Type), ends.axes}, Opcode::Max, ends.axes);
    return context.builder.apply(Opcode::Min, {longest.id, extent});
  }
  return extent;
}

/// Runs `body` for each tile along `axes`. `sinks` are what it lowers; the first of them have a carried value each.
std::vector<ValueId> sweep(Context& context, simt::AxisSet axes, const std::vector<const simt::Op*>& sinks,
                           const std::vector<ValueId>& carried, const SweepBody& body) {
  const Source& source = context.source;
  Builder& builder = context.builder;
  if (axes == 0) return body(carried);
  std::set<simt::ValueId> seen;
  for (const simt::Op* sink : sinks)
    for (const simt::ValueId operand : sink->operands) hoist(context, operand, axes, seen);

  const Placement& placement = outermostOf(source, axes, *sinks.front());
  const simt::AxisSet axis = simt::axisBit(placement.axis);
  const ValueId extent = sweptExtent(context, placement.axis, axes, sinks);
  const std::string& name = source.kernel.axes[placement.axis].name;
  Builder::CountedLoop loop{
      .start = builder.int32(0),
      .end =
          placement.tile == 0 ? extent : builder.apply(Opcode::CeilDiv, {extent, context.positions.tileOf(placement)}),
      .step = builder.int32(1),
      .counterName = placement.tile == 0 || sinks.front()->code == Simt::Contract ? name : "chunk",
      .initial = carried};
  for (size_t at = 0; at < carried.size(); ++at)
    loop.names.push_back(source.nameOf(sinks[at]->result()).empty() ? "acc" : source.nameOf(sinks[at]->result()));
  return builder.countedLoop(loop, [&](ValueId position, const std::vector<ValueId>& current) {
    std::vector<ValueId> next;
    context.values.afreshAlong(axis, [&] {
      context.positions.inIteration(placement, position,
                                    [&] { next = sweep(context, axes & ~axis, sinks, current, body); });
    });
    return next;
  });
}

/// Whether the value could be computed inside a sweep that starts now.
bool isAvailable(const Context& context, simt::ValueId value, std::set<simt::ValueId>& seen) {
  const Source& source = context.source;
  if (context.values.isLowered(value) || !seen.insert(value).second) return true;
  const simt::Op* const op = source.definitions[value].op;
  if (op == nullptr) return false;
  const bool waits = (source.axes[value] & source.looped & ~context.positions.open()) != 0;
  const bool mayMove = op->code == Simt::Load ? waits || !source.written.contains(op->target)
                                              : simt::isPure(op->code) && (waits || (op->axes & source.looped) == 0);
  return mayMove &&
         std::ranges::all_of(op->operands, [&](simt::ValueId operand) { return isAvailable(context, operand, seen); });
}

/// The reduction, and those that can share its sweep.
std::vector<const simt::Op*> reductionsBeside(const Context& context, const simt::Op& reduction) {
  const Source& source = context.source;
  std::vector<const simt::Op*> reductions{&reduction};
  if ((reduction.axes & source.looped) == 0) return reductions;
  for (const simt::Op& other : source.definitions[reduction.result()].region->ops) {
    if (&other == &reduction || (other.code != Simt::Reduce && other.code != Simt::Contract)) continue;
    std::set<simt::ValueId> seen;
    if ((other.axes & source.looped) == (reduction.axes & source.looped) && !context.values.isLowered(other.result()) &&
        (source.axes[other.result()] & source.looped & ~context.positions.open()) == 0 &&
        std::ranges::all_of(other.operands, [&](simt::ValueId operand) { return isAvailable(context, operand, seen); }))
      reductions.push_back(&other);
  }
  return reductions;
}

} // namespace

/// Each lane of the tile accumulates a partial result, and the lanes are combined once, after the loop.
void lowerSweptReductions(Context& context, const simt::Op& first) {
  const Source& source = context.source;
  Builder& builder = context.builder;
  LaneBuilder& lanes = context.lanes;
  const std::vector<const simt::Op*> reductions = reductionsBeside(context, first);
  const auto axesOf = [&](const simt::Op* reduction) {
    return (source.axes[reduction->result()] | (reduction->code == Simt::Reduce ? reduction->axes : 0)) & source.tiled;
  };
  std::vector<ValueId> initial;
  for (const simt::Op* reduction : reductions) {
    const bool isUnsigned = reduction->combiner == Simt::UMin || reduction->combiner == Simt::UMax;
    initial.push_back(builder.constant({source.kernel.typeOf(reduction->result()), isUnsigned},
                                       identityFor(source, *reduction), lanes.shapeOf(axesOf(reduction))));
  }
  const std::vector<ValueId> totals =
      sweep(context, first.axes & source.looped, reductions, initial, [&](std::vector<ValueId> sums) {
        for (size_t at = 0; at < reductions.size(); ++at) {
          builder.origins = reductions[at]->origins;
          if (reductions[at]->code == Simt::Contract) {
            sums[at] = multiplyAdd(context, *reductions[at], sums[at]);
            continue;
          }
          Lanes terms = termsOf(context, *reductions[at]);
          terms.id = builder.convert(terms.id, builder.dtypeOf(sums[at]));
          sums[at] =
              lanes.apply(counterpartOf(reductions[at]->combiner), {{sums[at], axesOf(reductions[at])}, terms}).id;
        }
        return sums;
      });
  for (size_t at = 0; at < reductions.size(); ++at) {
    const simt::Op& reduction = *reductions[at];
    const Lanes total{totals[at], axesOf(&reduction)};
    builder.origins = reduction.origins;
    context.values.set(reduction.result(), reduction.code == Simt::Contract
                                               ? total
                                               : lanes.reduce(total, counterpartOf(reduction.combiner), reduction.axes,
                                                              keepsNan(source, reduction)));
  }
}

/// All loads come before any store, so that an array can be updated in place; and for that, its sweep comes last.
/// Traps along a looped axis are swept with the stores.
void lowerSweptStores(Context& context, std::vector<const simt::Op*> stores) {
  const Source& source = context.source;
  const auto axesOf = [&](const simt::Op* store) { return analysis::operandAxes(*store, source.axes) & source.looped; };
  const auto updates = [&](const simt::Op* store) {
    return store->code == Simt::Store && std::ranges::any_of(source.definitions, [&](const Source::Definition& one) {
             return one.op != nullptr && one.op->code == Simt::Load && one.op->target == store->target;
           });
  };
  while (!stores.empty()) {
    const auto last = std::ranges::find_if(stores, updates);
    const auto other = std::ranges::find_if(
        stores, [&](const simt::Op* store) { return last == stores.end() || axesOf(store) != axesOf(*last); });
    const simt::AxisSet axes = axesOf(other != stores.end() ? *other : *last);
    const auto joins = [&](const simt::Op* store) { return axesOf(store) == axes; };
    std::vector<const simt::Op*> together;
    std::ranges::copy_if(stores, std::back_inserter(together), joins);
    std::erase_if(stores, joins);
    context.builder.origins = together.front()->origins;
    sweep(context, axes, together, {}, [&](const std::vector<ValueId>& none) {
      for (const simt::Op* store : together)
        for (const simt::ValueId operand : store->operands) context.values.get(operand);
      for (const simt::Op* store : together) lowerOp(context, *store);
      return none;
    });
  }
}

} // namespace tilescope::tile
