#pragma once

#include "core/simt/kernel.h"

namespace tilescope::sim {

/// For each value, whether every conversion must round it just as the source does: the result of an explicit fma or of
/// `__fmul_rn` and its kin, or a product that one of those takes, unless it may be a step of a reduction.
std::vector<bool> roundedAsWritten(const simt::Kernel& kernel);

/// For each value, whether its op only packs 16-bit floats into a register, or unpacks them. Their rounding errors pass
/// through it.
std::vector<bool> packedHalves(const simt::Kernel& kernel);

} // namespace tilescope::sim
