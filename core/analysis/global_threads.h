#pragma once

#include "core/base/block_freedom.h"
#include "core/simt/kernel.h"

namespace tilescope::analysis {

/// Whether threadIdx, blockIdx, blockDim and gridDim along a dimension are only used to compute
/// `blockIdx * blockDim + threadIdx` and `gridDim * blockDim`. It expects the front end's IR, without dead code.
bool usesOnlyGlobalThreads(const simt::Kernel& kernel, int dimension);

/// A regrouped axis, with the bound past which guards such as `if (i < n)` leave the points of `axis` nothing to do.
/// It expects a simplified kernel.
BlockFreedom::Axis boundOnActiveThreads(const simt::Kernel& kernel, int axis);

} // namespace tilescope::analysis
