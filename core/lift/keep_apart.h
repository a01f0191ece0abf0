#pragma once

#include "core/simt/kernel.h"

#include <set>

namespace tilescope::lift {

enum class Among { Accesses, Stores };

/// Whether no point of a store to these buffers touches what another point does, among the accesses that run along one
/// of the loop axes. It may have the launcher test that rows do not overlap.
bool keepPointsApart(simt::Kernel& kernel, const std::set<int>& buffers, simt::AxisSet along,
                     Among among = Among::Accesses);

/// Whether the stores that fill these shared or local arrays may each run for all points of the loop axis in turn:
/// no two of them write one element at different points.
bool fillsMayBeReordered(const simt::Kernel& kernel, const std::set<int>& buffers, int axis);

} // namespace tilescope::lift
