#pragma once

#include "core/frontend/worker/ssa/choices.h"

namespace tilescope::frontend::ptx {

/// The 32-bit addresses by which PTX names shared memory. A buffer's number stands above the offset within it, so
/// that an address survives any arithmetic that the hardware's would.
class SharedWindow {
public:
  SharedWindow(Writer& writer, Choices& choices) : writer_(writer), choices_(choices) {}

  ValueId addressOf(const Pointer& pointer);
  Pointer pointerAt(ValueId address);

private:
  int set();

  Writer& writer_;
  Choices& choices_;
  std::optional<int> set_;
  std::map<ValueId, Pointer> pointers_; ///< By the addresses that were made of them.
};

/// The op of the current region that gives the value, if one does.
const simt::Op* nearbyDefinition(const Writer& writer, ValueId value);

} // namespace tilescope::frontend::ptx
