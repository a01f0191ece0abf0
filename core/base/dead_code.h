#pragma once

#include "core/base/control_views.h"
#include "core/base/walk.h"

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace tilescope {

namespace detail {

template <class Body, class HasEffect>
class DeadOps {
  using Region = decltype(Body::region);
  using Op = typename decltype(Region::ops)::value_type;
  using Opcode = decltype(Op::code);

public:
  DeadOps(Body& body, HasEffect hasEffect) : hasEffect_(hasEffect), live_(body.values.size()) {
    need(body.region.ops.back().operands);
    do {
      changed_ = false;
      mark(body.region);
    } while (changed_);
    sweep(body.region);
  }

private:
  /// An element of one of an op's lists of values.
  struct Position {
    std::vector<int32_t>& list;
    int32_t& value;
  };

  void need(int32_t value) {
    changed_ |= !live_[value];
    live_[value] = true;
  }

  void need(std::span<const int32_t> values) {
    for (const int32_t value : values) need(value);
  }

  bool isLive(const Op& op) const {
    for (const int32_t result : op.results)
      if (live_[result]) return true;
    return anyWithin(op, hasEffect_);
  }

  /// Calls `link(isLive, positions)` for each group of operands, arguments and results that stand or fall together.
  template <class Link>
  void forEachLink(Op& op, Link link) {
    const auto yieldedBy = [](Region& region, size_t at) {
      return Position{region.ops.back().operands, region.ops.back().operands[at]};
    };
    if (op.code == Opcode::If) {
      const BranchView branch(op);
      for (size_t at = op.results.size(); at-- > 0;)
        link(live_[op.results[at]],
             {{op.results, op.results[at]}, yieldedBy(branch.arm(true), at), yieldedBy(branch.arm(false), at)});
      return;
    }
    const LoopView loop(op);
    const bool keepsAll = hasEffect_(op);
    for (size_t at = op.results.size(); !loop.isCounted() && at-- > 0;)
      link(keepsAll || live_[op.results[at]],
           {{op.results, op.results[at]}, {loop.exit().operands, loop.leaving()[at]}});
    for (size_t at = loop.carried().size(); at-- > 0;) {
      const Position carried{loop.body().arguments, loop.carried()[at]}, initial{op.operands, loop.initial()[at]};
      const bool isNeeded = keepsAll || live_[carried.value];
      if (loop.isCounted())
        link(isNeeded || live_[op.results[at]],
             {{op.results, op.results[at]}, carried, initial, yieldedBy(loop.body(), at)});
      else
        link(isNeeded, {carried, initial, yieldedBy(loop.body(), at)});
    }
  }

  void mark(Region& region) {
    for (auto op = region.ops.rbegin(); op != region.ops.rend(); ++op) {
      if (!isLive(*op)) continue;
      if (op->regions.empty()) {
        need(op->operands);
        continue;
      }
      if (op->code == Opcode::If)
        need(BranchView(*op).condition());
      else if (op->code == Opcode::For)
        need(LoopView(*op).bounds());
      else
        need(LoopView(*op).condition());
      forEachLink(*op, [&](bool live, std::initializer_list<Position> positions) {
        if (live)
          for (const Position& position : positions) need(position.value);
      });
      for (Region& nested : op->regions) mark(nested);
    }
  }

  void sweep(Region& region) {
    std::erase_if(region.ops, [&](const Op& op) {
      return op.code != Opcode::Yield && op.code != Opcode::ExitUnless && !isLive(op);
    });
    for (Op& op : region.ops) {
      if (op.regions.empty()) continue;
      forEachLink(op, [](bool live, std::initializer_list<Position> positions) {
        if (!live)
          for (const auto& [list, value] : positions) list.erase(list.begin() + (&value - list.data()));
      });
      for (Region& nested : op.regions) sweep(nested);
    }
  }

  HasEffect hasEffect_;
  std::vector<bool> live_;
  bool changed_ = false;
};

} // namespace detail

/// Removes from a body of either IR the ops, results and carried values that no effect and no yielded value needs.
/// A loop for which `hasEffect` holds keeps all the values that it carries.
template <class Body, class HasEffect>
void removeDeadOps(Body& body, HasEffect hasEffect) {
  detail::DeadOps<Body, HasEffect>(body, hasEffect);
}

} // namespace tilescope
