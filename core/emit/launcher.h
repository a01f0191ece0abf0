#pragma once

#include "core/emit/emitter.h"
#include "core/emit/lines.h"

namespace tilescope::emit {

/// The `launch_` function of a kernel. `tileKernels` are the Python names of its programs, and the first is its own.
Lines printLauncher(const KernelToEmit& kernel, const std::vector<std::string>& tileKernels);

/// "saxpy", or "matmul<16, float>".
std::string sourceSpelling(const KernelToEmit& kernel);

} // namespace tilescope::emit
