#pragma once

#include "core/simt/kernel.h"

namespace tilescope::lift {

/// Takes one of these axes of the grid that is used as `i / size` and `i % size`, and makes an axis of each. Whether
/// there was one. The last row may have points past the old extent: stores are kept from them, and loads are not.
bool splitBySize(simt::Kernel& kernel, simt::AxisSet axes);

} // namespace tilescope::lift
