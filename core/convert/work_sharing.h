#pragma once

#include "core/simt/kernel.h"

namespace tilescope {

/// Whether the points of a thread or block axis only share out work, so that their number does not change the results.
///
/// They do if they use their position and their number only in loops such as
/// `for (i = threadIdx.x; i < n; i += blockDim.x)`, and to let the first point act alone. What such a loop accumulates
/// must go into a reduction or an atomic. To run each loop's iterations in order is then one of the executions that
/// CUDA allows for every number of points, so all that have no race give its results.
///
/// It expects counted loops, and no local arrays.
bool sharesOutWork(const simt::Kernel& kernel, int axis);

} // namespace tilescope
