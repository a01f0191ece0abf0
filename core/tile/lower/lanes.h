#pragma once

#include "core/tile/ir/builder.h"
#include "core/tile/schedule/schedule.h"

namespace tilescope::tile {

/// A SIMT value across the lanes of a tile. It has one dimension for each of `axes`, in the schedule's order.
struct Lanes {
  ValueId id = -1;
  simt::AxisSet axes = 0;
};

/// Tile ops by axis, not by dimension: it adds the reshapes that make operands broadcast.
class LaneBuilder {
public:
  LaneBuilder(Builder& builder, const Schedule& schedule);

  const Placement& placementOf(int axis) const;
  /// Of extent 1 for an axis that has no dimension.
  Dim dimOf(int axis) const;
  Shape shapeOf(simt::AxisSet axes) const;
  /// Those of `axes` that have a dimension, in order.
  std::vector<int> inOrder(simt::AxisSet axes) const;
  int dimensionOf(int axis, simt::AxisSet among) const;

  /// The value with a dimension of extent 1 for each of `axes` that it lacks; a scalar stays one.
  ValueId align(Lanes value, simt::AxisSet axes);
  /// The value repeated along those of `axes` that it lacks.
  Lanes spread(Lanes value, simt::AxisSet axes);
  Lanes apply(Opcode code, const std::vector<Lanes>& operands);
  /// Combines along each of `axes`, repeating a value that lacks one.
  Lanes reduce(Lanes value, Opcode combiner, simt::AxisSet axes, bool keepsNan = false);

  Lanes always() { return {builder_.constant(boolType, 1)}; }
  bool isAlways(Lanes mask) const { return builder_.constantBits(mask.id) == 1; }
  Lanes both(Lanes a, Lanes b) { return apply(Opcode::And, {a, b}); }
  /// Whether the mask holds anywhere along the axes that are not `kept`.
  Lanes any(Lanes mask, simt::AxisSet kept = 0) { return reduce(mask, Opcode::Or, mask.axes & ~kept); }
  /// `where(mask, value, otherwise)`, with a constant of the value's dtype.
  Lanes masked(Lanes mask, Lanes value, uint64_t otherwise);

private:
  Builder& builder_;
  const Schedule& schedule_;
  simt::AxisSet tiled_ = 0;
};

} // namespace tilescope::tile
