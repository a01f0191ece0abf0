#pragma once

#include "core/convert/conversion.h"
#include "core/frontend/frontend.h"

namespace tilescope {

/// The shapes that were asked for, else the launch file's, else those of the launch sites, else a guess. The kernel
/// has its IR, and `launchFile` may be null. Throws a Refusal for a given shape that CUDA would not launch.
BlockChoice chooseBlocks(const frontend::SourceKernel& kernel, const std::vector<Dim3>& asked,
                         const sim::LaunchFile* launchFile);

/// Whether the conversion for the first of the shapes serves that block. An extent of zero stands for any.
bool standsFor(const BlockChoice& blocks, const Dim3& block);

} // namespace tilescope
