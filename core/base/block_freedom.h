#pragma once

#include "core/base/dim3.h"
#include "core/base/launch_expr.h"

#include <algorithm>
#include <optional>

namespace tilescope {

/// Which other blocks give the same results as the one that a kernel was converted for.
struct BlockFreedom {
  enum class Kind {
    Fixed,
    Free,     ///< The threads of a block share out its work, so any extent will do with the same grid.
    Regrouped ///< Only the product of the block's and the grid's extents matters.
  };

  struct Axis {
    Kind kind = Kind::Fixed;
    /// Of a regrouped axis: once there are this many threads, more of them change nothing.
    std::optional<LaunchExpr> enoughThreads;
    /// `enoughThreads` is a parameter that has no other use, so lowering it stands for having fewer threads.
    bool mayClamp = false;
  };

  std::array<Axis, 3> axes;
  int64_t mostThreads = maxBlockThreads;

  bool isFixed() const { return std::ranges::count(axes, Kind::Fixed, &Axis::kind) == 3; }
};

} // namespace tilescope
