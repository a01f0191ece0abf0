#pragma once

#include "core/advisor/profile/unrolling.h"

namespace tilescope::advisor {

/// How nvcc would arrange a kernel's loads from global memory.
struct LoadTiming {
  /// For the first load of each batch, the share of its runs at which the warp waits for the batch.
  std::map<const simt::Op*, double> waits;
  std::set<const simt::Op*> hoisted; ///< They load the same in every iteration of their loop, which stores nothing.
};

LoadTiming timeLoads(const simt::Kernel& kernel, const Unrolling& unrolling);

} // namespace tilescope::advisor
