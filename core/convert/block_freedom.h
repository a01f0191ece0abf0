#pragma once

#include "core/base/block_freedom.h"
#include "core/frontend/frontend.h"

namespace tilescope {

/// Proves along which axes other blocks than `block` give the same results. The kernel has its IR.
BlockFreedom findBlockFreedom(const frontend::SourceKernel& source, const Dim3& block);

} // namespace tilescope
