#pragma once

#include "core/simt/kernel.h"

#include <set>

namespace tilescope::analysis {

/// Where a source is written for sizes of 2^31 and more.
struct WideIndices {
  /// The buffers whose index it computes in 64 bits. Adding `int` offsets to a pointer does not count.
  std::set<int> buffers;
  /// It compares a position with a 64-bit or unsigned size, or an index has a constant that 32 bits may not hold.
  bool hasLargeNumbers = false;
};

/// Takes the front end's IR.
WideIndices findWideIndices(const simt::Kernel& kernel);

} // namespace tilescope::analysis
