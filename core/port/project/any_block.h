#pragma once

#include "core/convert/conversion.h"
#include "core/frontend/frontend.h"

namespace tilescope::port {

/// The most threads in a block that the host code may launch the kernel with, unless all its blocks are among these.
std::optional<int64_t> threadsBeyond(const frontend::SourceKernel& kernel, const BlockChoice& blocks);

/// How many dimensions its blocks may have.
int rankOfBlocks(const frontend::SourceKernel& kernel);

/// The kernel for a block of `threads` along x, with that many more parameters, which give the block that it stands
/// for. Threads keep their places in the block, and so their warps. Those that are left over exit at once.
frontend::SourceKernel forAnyBlock(const frontend::SourceKernel& kernel, int64_t threads);

} // namespace tilescope::port
