// Axes that go to a loop. What varies along one is lowered on demand, inside the loop of the reduction or store that
// needs it.

#include "core/analysis/axes.h"
#include "core/simt/combiner.h"
#include "core/tile/lower/lowering.h"

#include <algorithm>
#include <cmath>

namespace tilescope::tile {

using Simt = simt::Opcode;

Lanes Lowering::get(simt::ValueId value) {
  if (values_[value].id < 0) {
    const Origins origins = builder_.origins;
    lowerOp(*definitions_[value].op);
    builder_.origins = origins;
  }
  return values_[value];
}

void Lowering::hoist(simt::ValueId value, simt::AxisSet closed, std::set<simt::ValueId>& seen) {
  if (!seen.insert(value).second) return;
  if ((axes_[value] & looped_ & (closed | ~open_)) == 0) {
    get(value);
    return;
  }
  const simt::Op& op = *definitions_[value].op;
  for (const simt::ValueId operand : op.operands) hoist(operand, closed | op.axes, seen);
}

/// Stores may come in any order, so the axis with the most work of its own goes outside, where that is done least.
const Placement& Lowering::outermostOf(simt::AxisSet axes, const simt::Op& sink) const {
  const auto workAlong = [&](const Placement& placement) {
    int work = (axes & simt::axisBit(placement.axis)) != 0 ? 1 : 0;
    for (simt::ValueId value = 0; sink.code == Simt::Store && value < std::ssize(axes_); ++value)
      work += (axes_[value] & axes) == simt::axisBit(placement.axis) && isFloat(kernel_.typeOf(value)) ? 1 : 0;
    return work;
  };
  return *std::ranges::max_element(schedule_.placements, {}, workAlong);
}

/// Under a causal mask, the sweep ends where the tile's longest row does.
ValueId Lowering::sweptExtent(int axis, simt::AxisSet closed, const std::vector<const simt::Op*>& sinks) {
  const ValueId extent = extentOf(axis);
  const auto hasNoMask = [](const simt::Op* sink) { return sink->code == Simt::Contract || sink->code == Simt::Trap; };
  if (std::ranges::any_of(sinks, hasNoMask)) return extent;
  for (const simt::ValueId guard : facts_.conjuncts(sinks.front()->predicate())) {
    const simt::Op& test = facts_.definition(guard);
    const auto isGuarded = [&](const simt::Op* sink) { return facts_.implies(sink->predicate(), guard); };
    if (test.code != Simt::SLt || !facts_.isDefinedBy(test.operands[0], Simt::Index) ||
        facts_.definition(test.operands[0]).target != axis || !std::ranges::all_of(sinks, isGuarded) ||
        (axes_[test.operands[1]] & looped_ & (closed | ~open_)) != 0)
      continue;
    const Lanes ends = get(test.operands[1]);
    const Lanes longest = lanes_.reduce({builder_.convert(ends.id, int32Type), ends.axes}, Opcode::Max, ends.axes);
    return builder_.apply(Opcode::Min, {longest.id, extent});
  }
  return extent;
}

std::vector<ValueId> Lowering::sweep(simt::AxisSet axes, const std::vector<const simt::Op*>& sinks,
                                     const std::vector<ValueId>& carried, const SweepBody& body) {
  if (axes == 0) return body(carried);
  std::set<simt::ValueId> seen;
  for (const simt::Op* sink : sinks)
    for (const simt::ValueId operand : sink->operands) hoist(operand, axes, seen);

  const Placement& placement = outermostOf(axes, *sinks.front());
  const simt::AxisSet axis = simt::axisBit(placement.axis);
  const ValueId extent = sweptExtent(placement.axis, axes, sinks);
  const std::string& name = kernel_.axes[placement.axis].name;
  Builder::CountedLoop loop{
      .start = builder_.int32(0),
      .end = placement.tile == 0 ? extent : builder_.apply(Opcode::CeilDiv, {extent, tileOf(placement)}),
      .step = builder_.int32(1),
      .counterName = placement.tile == 0 || sinks.front()->code == Simt::Contract ? name : "chunk",
      .initial = carried};
  for (size_t at = 0; at < carried.size(); ++at)
    loop.names.push_back(nameOf(sinks[at]->result()).empty() ? "acc" : nameOf(sinks[at]->result()));
  return builder_.countedLoop(loop, [&](ValueId position, const std::vector<ValueId>& current) {
    // A reduction inside may run through an axis that is open already.
    const auto outer = std::tuple(values_, axisStates_, open_);
    for (size_t value = 0; value < values_.size(); ++value)
      if ((axes_[value] & axis) != 0) values_[value] = {};
    open_ |= axis;
    placeAxis(placement, position);
    std::vector<ValueId> next = sweep(axes & ~axis, sinks, current, body);
    std::tie(values_, axisStates_, open_) = outer;
    return next;
  });
}

/// All loads come before any store, so that an array can be updated in place; and for that, its sweep comes last.
/// Traps along a looped axis are swept with the stores.
void Lowering::lowerSweptStores(std::vector<const simt::Op*> stores) {
  const auto axesOf = [&](const simt::Op* store) { return analysis::operandAxes(*store, axes_) & looped_; };
  const auto updates = [&](const simt::Op* store) {
    return store->code == Simt::Store && std::ranges::any_of(definitions_, [&](const Definition& one) {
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
    builder_.origins = together.front()->origins;
    sweep(axes, together, {}, [&](const std::vector<ValueId>& none) {
      for (const simt::Op* store : together)
        for (const simt::ValueId operand : store->operands) get(operand);
      for (const simt::Op* store : together) lowerOp(*store);
      return none;
    });
  }
}

/// Whether the value could be computed inside a sweep that starts now.
bool Lowering::isAtHand(simt::ValueId value, std::set<simt::ValueId>& seen) const {
  if (values_[value].id >= 0 || !seen.insert(value).second) return true;
  const simt::Op* const op = definitions_[value].op;
  if (op == nullptr) return false;
  const bool waits = (axes_[value] & looped_ & ~open_) != 0;
  const bool mayMove = op->code == Simt::Load ? waits || !written_.contains(op->target)
                                              : simt::isPure(op->code) && (waits || (op->axes & looped_) == 0);
  return mayMove && std::ranges::all_of(op->operands, [&](simt::ValueId operand) { return isAtHand(operand, seen); });
}

std::vector<const simt::Op*> Lowering::reducesBeside(const simt::Op& reduction) const {
  std::vector<const simt::Op*> reductions{&reduction};
  if ((reduction.axes & looped_) == 0) return reductions;
  for (const simt::Op& other : definitions_[reduction.result()].region->ops) {
    if (&other == &reduction || (other.code != Simt::Reduce && other.code != Simt::Contract)) continue;
    std::set<simt::ValueId> seen;
    if ((other.axes & looped_) == (reduction.axes & looped_) && values_[other.result()].id < 0 &&
        (axes_[other.result()] & looped_ & ~open_) == 0 &&
        std::ranges::all_of(other.operands, [&](simt::ValueId operand) { return isAtHand(operand, seen); }))
      reductions.push_back(&other);
  }
  return reductions;
}

/// A maximum of nothing but NaN must be NaN, unless all that reads it is another maximum with a number.
bool Lowering::keepsNan(const simt::Op& reduction) const {
  if ((reduction.combiner != Simt::FMin && reduction.combiner != Simt::FMax) || !mayBeNan_[reduction.result()])
    return false;
  const auto floors = [&](const Definition& user) {
    return user.op != nullptr && user.op->code == reduction.combiner && !mayBeNan_[user.op->result()] &&
           std::ranges::count(user.op->operands, reduction.result()) == 1;
  };
  return std::ranges::count_if(definitions_, floors) != uses_[reduction.result()];
}

uint64_t Lowering::identityFor(const simt::Op& reduction) const {
  const ScalarType type = kernel_.typeOf(reduction.result());
  const bool picks = reduction.combiner == Simt::FMin || reduction.combiner == Simt::FMax;
  if (reduction.code == Simt::Contract) return 0;
  return picks && !keepsNan(reduction) ? encodeFloat(type, reduction.combiner == Simt::FMin ? INFINITY : -INFINITY)
                                       : simt::identityOf(reduction.combiner, type);
}

Lanes Lowering::termsOf(const simt::Op& reduction) {
  return withIdentity(reduction.combiner, reduction.operands[0], get(reduction.operands[1]), reduction.axes,
                      identityFor(reduction));
}

/// Each lane of the tile gathers its own part, and the lanes are combined once, after the loop.
void Lowering::lowerSweptReductions(const simt::Op& first) {
  const std::vector<const simt::Op*> reductions = reducesBeside(first);
  const auto axesOf = [&](const simt::Op* reduction) {
    return (axes_[reduction->result()] | (reduction->code == Simt::Reduce ? reduction->axes : 0)) & lanes_.tiled();
  };
  std::vector<ValueId> initial;
  for (const simt::Op* reduction : reductions) {
    const bool isUnsigned = reduction->combiner == Simt::UMin || reduction->combiner == Simt::UMax;
    initial.push_back(builder_.constant({kernel_.typeOf(reduction->result()), isUnsigned}, identityFor(*reduction),
                                        lanes_.shapeOf(axesOf(reduction))));
  }
  const std::vector<ValueId> totals = sweep(first.axes & looped_, reductions, initial, [&](std::vector<ValueId> sums) {
    for (size_t at = 0; at < reductions.size(); ++at) {
      builder_.origins = reductions[at]->origins;
      if (reductions[at]->code == Simt::Contract) {
        sums[at] = multiplyAdd(*reductions[at], sums[at]);
        continue;
      }
      Lanes terms = termsOf(*reductions[at]);
      terms.id = builder_.convert(terms.id, builder_.dtypeOf(sums[at]));
      sums[at] = lanes_.apply(counterpartOf(reductions[at]->combiner), {{sums[at], axesOf(reductions[at])}, terms}).id;
    }
    return sums;
  });
  for (size_t at = 0; at < reductions.size(); ++at) {
    const simt::Op& reduction = *reductions[at];
    const Lanes total{totals[at], axesOf(&reduction)};
    builder_.origins = reduction.origins;
    set(reduction.result(), reduction.code == Simt::Contract ? total
                                                             : lanes_.reduce(total, counterpartOf(reduction.combiner),
                                                                             reduction.axes, keepsNan(reduction)));
  }
}

} // namespace tilescope::tile
