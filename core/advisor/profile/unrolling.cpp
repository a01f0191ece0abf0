#include "core/advisor/profile/unrolling.h"

#include "core/simt/views.h"
#include <algorithm>

namespace tilescope::advisor {

using namespace simt;

// Every value starts as constant, and loses that until nothing changes.
Unrolling::Unrolling(const Kernel& kernel) : kernel_(kernel), isConstant_(kernel.values.size(), true) {
  do {
    changed_ = false;
    unrolled_.clear();
    visit(kernel.region);
  } while (changed_);
}

std::optional<int64_t> Unrolling::constant(ValueId value) const {
  const auto found = constants_.find(value);
  return found == constants_.end() ? std::nullopt : std::optional(found->second);
}

void Unrolling::set(ValueId value, bool isConstant) {
  if (isConstant || !isConstant_[value]) return;
  isConstant_[value] = false;
  changed_ = true;
}

void Unrolling::visit(const Region& region) {
  for (const Op& op : region.ops) {
    if (isLoop(op.code)) {
      visitLoop(op);
      continue;
    }
    for (const Region& nested : op.regions) visit(nested);
    if (op.code == Opcode::Const) constants_[op.result()] = signExtend(kernel_.typeOf(op.result()), op.bits);
    const bool isFolded = op.code == Opcode::Const ||
                          ((isPure(op.code) || op.code == Opcode::If) && !op.operands.empty() &&
                           std::ranges::all_of(op.operands, [&](ValueId operand) { return isConstant(operand); }));
    for (size_t at = 0; at < op.results.size(); ++at)
      set(op.results[at], isFolded && std::ranges::all_of(op.regions, [&](const Region& arm) {
                            return isConstant(arm.ops.back().operands[at]);
                          }));
  }
}

void Unrolling::visitLoop(const Op& loop) {
  const LoopView view(loop);
  visit(view.body());
  // The front end makes no `for`.
  const bool unrolls = loop.code == Opcode::Loop && isConstant(view.condition());
  if (unrolls) unrolled_.insert(&loop);
  for (size_t at = 0; at < view.carried().size(); ++at)
    set(view.carried()[at], unrolls && isConstant(view.initial()[at]) && isConstant(view.next()[at]));
  for (size_t at = 0; at < loop.results.size(); ++at) set(loop.results[at], unrolls && isConstant(view.leaving()[at]));
}

} // namespace tilescope::advisor
