#pragma once

#include "core/tile/ir/program.h"
#include "core/tile/lower/source.h"

// Finds the loads and stores that can move whole tiles. Their index is a base plus a multiple of each of some axes.

namespace tilescope::tile {

/// How an index moves along some axes. The contiguous one, whose stride is 1, comes last.
struct Strides {
  std::vector<int> axes;
  std::vector<LaunchExpr> strides;
  std::vector<analysis::Polynomial> polynomials; ///< The strides as the kernel computes them.
  std::vector<LaunchCondition> conditions; ///< Under these the launcher computes the strides that the kernel does.
};

/// A view that the launcher makes. Its dimension `d` runs along `axes[d]`, and it holds just the elements accessed.
struct LaunchView {
  View view;
  std::vector<int> axes;
  std::vector<LaunchCondition> conditions;
};

/// The guard `position < limit`. The position is a base plus the index along `axis`, and does not wrap. The base and
/// the limit are the same throughout a tile, so the guard holds for the first so many points of the axis.
struct Bound {
  int axis;
  simt::ValueId position;
  simt::ValueId limit;
  bool isUnsigned;
};

std::optional<Bound> boundOf(const Source& source, simt::ValueId guard);

/// Each iteration of a `for` loads whole tiles further along one dimension, as attention does with its keys. One window
/// then serves the whole loop, which measured twice as fast as making a TMA descriptor in each iteration.
struct Advance {
  const simt::Op* loop; ///< It counts from zero by a constant step.
  size_t dimension;
  int64_t points; ///< How far the load moves along that dimension for each unit of the counter.
};

/// An access that can use a window: a view that the kernel makes, at a base that is the same throughout a tile.
struct WindowAccess {
  Strides layout; ///< Along the tiled axes.
  /// All that its predicate tests. Each is a bound on an axis of the layout, or is the same throughout a tile.
  std::vector<simt::ValueId> guards;
  std::optional<Advance> advance;
};

struct AffineAccesses {
  std::map<const simt::Op*, LaunchView> views;
  std::map<const simt::Op*, WindowAccess> windows;
};

AffineAccesses findAffineAccesses(const Source& source);

} // namespace tilescope::tile
