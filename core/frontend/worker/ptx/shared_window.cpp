#include "core/frontend/worker/ptx/shared_window.h"

#include "core/frontend/worker/ssa/address.h"

#include <algorithm>

namespace tilescope::frontend::ptx {
namespace {

using enum ScalarType;

/// No GPU has a megabyte of shared memory.
constexpr int offsetBits = 20;

} // namespace

const simt::Op* nearbyDefinition(const Writer& writer, ValueId value) {
  const std::vector<simt::Op>& ops = writer.region().ops;
  const auto found = std::find_if(ops.rbegin(), ops.rend(),
                                  [&](const simt::Op& op) { return !op.results.empty() && op.result() == value; });
  return found == ops.rend() ? nullptr : &*found;
}

int SharedWindow::set() { return set_ ? *set_ : set_.emplace(choices_.addSet()); }

ValueId SharedWindow::addressOf(const Pointer& pointer) {
  const ValueId start =
      writer_.apply(Opcode::Mul, {choices_.admit(set(), pointer), writer_.constant(I32, 1 << offsetBits)});
  const ValueId address = writer_.apply(Opcode::Add, {start, writer_.resize(indexIn(writer_, pointer, 1), I32, false)});
  pointers_[address] = pointer;
  return address;
}

Pointer SharedWindow::pointerAt(ValueId address) {
  for (ValueId source = address;;) {
    if (const auto known = pointers_.find(source); known != pointers_.end()) return known->second;
    const simt::Op* op = nearbyDefinition(writer_, source);
    const bool isResized = op != nullptr && (op->code == Opcode::ZExt || op->code == Opcode::SExt ||
                                             (op->code == Opcode::Trunc && writer_.typeOf(source) == I32));
    if (!isResized) break;
    source = op->operands[0];
  }
  address = writer_.resize(address, I32, true);
  const ValueId size = writer_.constant(I32, 1 << offsetBits);
  const ValueId offset = writer_.resize(writer_.apply(Opcode::URem, {address, size}), I64, true);
  return choices_.pointerOf(set(), writer_.apply(Opcode::UDiv, {address, size}), offset, 1);
}

} // namespace tilescope::frontend::ptx
