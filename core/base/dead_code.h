#pragma once

#include "core/base/walk.h"

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace tilescope {

namespace detail {

template <class Body, class Opcode, class HasEffect>
class DeadOps {
  using Region = decltype(Body::region);
  using Op = typename decltype(Region::ops)::value_type;
  using Values = std::vector<int32_t>;

public:
  DeadOps(Body& body, Opcode whileCode, HasEffect hasEffect)
      : whileCode_(whileCode), hasEffect_(hasEffect), live_(body.values.size()) {
    need(body.region.ops.back().operands);
    do {
      changed_ = false;
      mark(body.region);
    } while (changed_);
    sweep(body.region);
  }

private:
  void need(int32_t value) {
    changed_ |= !live_[value];
    live_[value] = true;
  }

  void need(const Values& values) {
    for (const int32_t value : values) need(value);
  }

  bool isLive(const Op& op) const {
    for (const int32_t result : op.results)
      if (live_[result]) return true;
    return anyWithin(op, hasEffect_);
  }

  static Op& exitOfLoop(Op& loop) {
    auto exit = loop.regions.front().ops.begin();
    while (exit->code != Opcode::ExitUnless) ++exit;
    return *exit;
  }

  /// Calls `link(isLive, positions)` for each group of operands, arguments and results that stand or fall together.
  template <class Link>
  void forEachLink(Op& op, Link link) {
    Values& yielded = op.regions.front().ops.back().operands;
    Values& arguments = op.regions.front().arguments;
    for (size_t at = op.results.size(); at-- > 0;) {
      const int32_t result = op.results[at];
      if (op.code == Opcode::If)
        link(live_[result], {{&op.results, at}, {&yielded, at}, {&op.regions[1].ops.back().operands, at}});
      else if (op.code == whileCode_)
        link(live_[result], {{&op.results, at}, {&exitOfLoop(op).operands, at + 1}});
      else
        link(live_[result] || live_[arguments[at + 1]],
             {{&op.results, at}, {&arguments, at + 1}, {&op.operands, at + 3}, {&yielded, at}});
    }
    if (op.code != whileCode_) return;
    for (size_t at = arguments.size(); at-- > 0;)
      link(live_[arguments[at]], {{&arguments, at}, {&op.operands, at}, {&yielded, at}});
  }

  struct Position {
    Values* list;
    size_t at;
  };

  void mark(Region& region) {
    for (auto op = region.ops.rbegin(); op != region.ops.rend(); ++op) {
      if (!isLive(*op)) continue;
      if (op->regions.empty()) {
        need(op->operands);
        continue;
      }
      need((op->code == whileCode_ ? exitOfLoop(*op) : *op).operands[0]);
      if (op->code == Opcode::For) need({op->operands[1], op->operands[2]});
      forEachLink(*op, [&](bool live, std::initializer_list<Position> positions) {
        if (live)
          for (const auto& [list, at] : positions) need((*list)[at]);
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
          for (const auto& [list, at] : positions) list->erase(list->begin() + at);
      });
      for (Region& nested : op.regions) sweep(nested);
    }
  }

  Opcode whileCode_;
  HasEffect hasEffect_;
  std::vector<bool> live_;
  bool changed_ = false;
};

} // namespace detail

/// Removes from a body of either IR the ops, results and carried values that no effect and no yielded value needs.
template <class Body, class Opcode, class HasEffect>
void removeDeadOps(Body& body, Opcode whileCode, HasEffect hasEffect) {
  detail::DeadOps<Body, Opcode, HasEffect>(body, whileCode, hasEffect);
}

} // namespace tilescope
