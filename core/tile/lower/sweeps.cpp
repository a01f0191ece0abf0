#include "core/tile/lower/sweeps.h"

#include "core/analysis/axes.h"
#include "core/tile/lower/ops.h"
#include "core/tile/lower/swept_range.h"
#include "core/tile/lower/windows.h"

#include <algorithm>

namespace tilescope::tile {
namespace {

using Simt = simt::Opcode;

/// Makes the op's window now, if it has one that does not move along `closed`. The builder finds it again later.
void hoistWindow(Context& context, const simt::Op& op, simt::AxisSet closed) {
  const simt::AxisSet unplaced = context.source.looped & (closed | ~context.positions.open());
  if (const WindowAccess* access = context.arrays.windowOf(op);
      access != nullptr && (axesMovingWindow(context.source, op, *access) & unplaced) == 0)
    makeWindow(context, op, *access);
}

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
  hoistWindow(context, op, closed);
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

} // namespace

std::vector<ValueId> sweep(Context& context, simt::AxisSet axes, const std::vector<const simt::Op*>& sinks,
                           const Carried& carried, const SweepBody& body) {
  const Source& source = context.source;
  Builder& builder = context.builder;
  if (axes == 0) return body(carried.initial);
  std::set<simt::ValueId> seen = carried.setByBody;
  for (const simt::Op* sink : sinks) {
    for (const simt::ValueId operand : sink->operands) hoist(context, operand, axes, seen);
    hoistWindow(context, *sink, axes);
  }

  const Placement& placement = outermostOf(source, axes, *sinks.front());
  const simt::AxisSet axis = simt::axisBit(placement.axis);
  const auto [first, extent, met] = sweptRange(context, placement.axis, axes, sinks);
  const std::string& name = source.kernel.axes[placement.axis].name;
  const Builder::CountedLoop loop{
      .start = placement.tile == 0 || builder.constantBits(first) == 0
                   ? first
                   : builder.apply(Opcode::FloorDiv, {first, context.positions.tileOf(placement)}),
      .end =
          placement.tile == 0 ? extent : builder.apply(Opcode::CeilDiv, {extent, context.positions.tileOf(placement)}),
      .step = builder.int32(1),
      .counterName = placement.tile == 0 || sinks.front()->code == Simt::Contract ? name : "chunk",
      .initial = carried.initial,
      .names = carried.names};
  return builder.countedLoop(loop, [&](ValueId position, const std::vector<ValueId>& current) {
    std::vector<ValueId> next;
    const auto lowerInner = [&] {
      next = sweep(context, axes & ~axis, sinks, {current, carried.names, carried.setByBody}, body);
    };
    context.values.afreshAlong(axis, [&] {
      context.positions.inIteration(placement, position, [&] { context.positions.meeting(met, lowerInner); });
    });
    return next;
  });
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
