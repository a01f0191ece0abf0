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

std::vector<bool> packedHalves(const simt::Kernel& kernel) {
  using simt::Opcode;
  std::vector<bool> packs(kernel.values.size());
  std::vector<const simt::Op*> definitions(kernel.values.size());
  const auto definedBy = [&](simt::ValueId value, Opcode code) {
    return definitions[value] != nullptr && definitions[value]->code == code ? definitions[value] : nullptr;
  };
  const auto movesAHalf = [&](const simt::Op& shift) {
    const simt::Op* amount = definedBy(shift.operands[1], Opcode::Const);
    return amount != nullptr && amount->bits % 16 == 0;
  };
  walk(kernel.region, [&](const simt::Op& op) {
    if (op.results.size() != 1) return;
    definitions[op.result()] = &op;
    if (const simt::Op* bits = op.code == Opcode::ZExt ? definedBy(op.operands[0], Opcode::Bitcast) : nullptr)
      packs[op.result()] = byteSize(kernel.typeOf(bits->result())) == 2;
    if (op.code == Opcode::Shl) packs[op.result()] = packs[op.operands[0]] && movesAHalf(op);
    if (op.code == Opcode::Or) packs[op.result()] = packs[op.operands[0]] && packs[op.operands[1]];
    const bool givesHalf = op.code == Opcode::Bitcast && kernel.typeOf(op.result()) == ScalarType::F16;
    if (const simt::Op* low = givesHalf ? definedBy(op.operands[0], Opcode::Trunc) : nullptr) {
      packs[low->result()] = true;
      if (const simt::Op* shift = definedBy(low->operands[0], Opcode::LShr))
        packs[shift->result()] = movesAHalf(*shift);
    }
  });
  return packs;
}

} // namespace tilescope::sim
