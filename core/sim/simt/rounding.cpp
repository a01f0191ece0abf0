#include "core/sim/simt/rounding.h"

#include "core/base/walk.h"

#include <algorithm>
#include <set>

namespace tilescope::sim {

std::vector<bool> roundedAsWritten(const simt::Kernel& kernel) {
  using simt::Opcode;
  std::set<int> written;
  walk(kernel.region, [&](const simt::Op& op) {
    if (simt::writesMemory(op.code)) written.insert(op.target);
  });
  // A partial result comes around a loop, out of a branch, from another thread or back from memory.
  std::vector<bool> isWhole(kernel.values.size()), asWritten(kernel.values.size());
  std::vector<simt::ValueId> products(kernel.values.size(), -1);
  walk(kernel.region, [&](const simt::Op& op) {
    const auto isWholeFloat = [&](simt::ValueId value) { return isWhole[value] || !isFloat(kernel.typeOf(value)); };
    const bool whole = op.code == Opcode::Load
                           ? !written.contains(op.target)
                           : simt::isPure(op.code) && std::ranges::all_of(op.operands, isWholeFloat);
    for (const simt::ValueId result : op.results) isWhole[result] = whole;
    if (!whole) return;
    if (op.code == Opcode::FMul) products[op.result()] = op.result();
    if (op.code == Opcode::FNeg) products[op.result()] = products[op.operands[0]];
    if (op.code != Opcode::Fma && !op.isUnfused) return;
    asWritten[op.result()] = true;
    for (const simt::ValueId operand : op.operands)
      if (products[operand] >= 0) asWritten[products[operand]] = true;
  });
  return asWritten;
}

} // namespace tilescope::sim
