#pragma once

#include "core/simt/kernel.h"

namespace tilescope::lift {

/// Under a causal mask, no row needs the keys past the last row. This ends the summed axis of a masked `contract`
/// there. An operand whose every element is then needed by some row is not overread, and can be loaded through a view.
/// So can a triangular matrix. `tiled` are the axes of the matrix multiplies.
void fitToMasks(simt::Kernel& kernel, simt::AxisSet tiled);

} // namespace tilescope::lift
