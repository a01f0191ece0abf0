#pragma once

#include "core/simt/kernel.h"

#include <map>

namespace tilescope::lift {

/// Values that some integer parameters are likely to have, by their numbers.
using LikelySizes = std::map<int, int64_t>;

/// Evaluation cannot follow shared memory that is laid out by run-time sizes, as in `tile[threadIdx.x * d + x]`. So a
/// matrix multiply or attention kernel is specialised for one value of each, as its author would with a template. So is
/// any kernel that is given its block's size as an argument. The values become assumptions. Nothing for any other
/// kernel.
std::optional<simt::Kernel> specialiseLayout(const simt::Kernel& source, const Dim3& block, const LikelySizes& likely);

/// Whether the kernel multiplies two values that it has loaded, or has an MMA.
bool multipliesLoads(const simt::Kernel& kernel);

} // namespace tilescope::lift
