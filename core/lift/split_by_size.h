#pragma once

#include "core/simplify/pass.h"
#include "core/simt/kernel.h"

namespace tilescope::lift {

/// `rest % w`, where `rest = i % (h * w)`, divides a remainder of the index.
enum class Dividends { Index, IndexAndRemainders };

/// Takes one of these axes of the grid that is used as `i / size` and `i % size`, and makes an axis of each. Whether
/// there was one. The last row may have points past the old extent: stores are kept from them, and loads are not.
bool splitBySize(simt::Kernel& kernel, simt::AxisSet axes, Dividends dividends = Dividends::Index);

/// Whether the kernel bears such points. They load what they like, and only a store can be kept from them.
bool mayRunPastResults(const simt::Kernel& kernel);

/// Splits a flat axis in that way, if more accesses are then plainly contiguous.
rewrite::Outcome splitIntoRows(simt::Kernel& kernel);

} // namespace tilescope::lift
