#pragma once

#include "core/simt/kernel.h"

#include <set>

namespace tilescope::analysis {

struct AxisOptions {
  /// Buffers whose loads count as varying along every execution axis, whatever their address.
  std::set<int> varyingBuffers;
  /// The axis that runs within a warp, if one does: votes and broadcasts are uniform along it.
  simt::AxisSet warpLanes = 0;
};

/// For each value, the axes along which it may vary among the lanes that compute it. `threadIdx.x + n` varies along
/// thread_x; so does a count that leaves a loop which runs to `threadIdx.x`, though inside the loop it is uniform.
std::vector<simt::AxisSet> inferAxes(const simt::Kernel& kernel, const AxisOptions& options = {});

/// The axes along which lanes may disagree on entering the regions of an `if`, or on the iterations of a loop.
simt::AxisSet controlAxes(const simt::Op& op, const std::vector<simt::AxisSet>& axes);

/// The axes along which any operand varies.
simt::AxisSet operandAxes(const simt::Op& op, const std::vector<simt::AxisSet>& axes);

/// The members of a set, ascending.
std::vector<int> axesIn(simt::AxisSet set);

} // namespace tilescope::analysis
