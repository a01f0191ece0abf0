#pragma once

#include "core/base/dim3.h"
#include "core/simt/opcode.h"

namespace tilescope::simt {

/// The lane that `lane` reads, as PTX defines `shfl.sync`. A lane whose source lies outside its segment reads itself.
inline int shuffleSource(Opcode code, int lane, uint64_t amount, uint64_t width) {
  const auto selector = static_cast<int>(amount % warpSize);
  const auto segmentBits = static_cast<int>((warpSize - width) % warpSize);
  const int first = lane & segmentBits;
  const int last = first | ((warpSize - 1) & ~segmentBits);
  switch (code) {
  case Opcode::ShuffleUp: return lane - selector >= first ? lane - selector : lane;
  case Opcode::ShuffleDown: return lane + selector <= last ? lane + selector : lane;
  case Opcode::ShuffleXor: return (lane ^ selector) <= last ? lane ^ selector : lane;
  default: return first | (selector & ~segmentBits);
  }
}

} // namespace tilescope::simt
