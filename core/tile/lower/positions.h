#pragma once

#include "core/tile/lower/arrays.h"
#include "core/tile/lower/lanes.h"

namespace tilescope::tile {

/// Where the current tile lies along each axis.
class Positions {
public:
  Positions(const Source& source, Builder& builder, LaneBuilder& lanes, Arguments& arguments, Arrays& arrays)
      : source_(source), builder_(builder), lanes_(lanes), arguments_(arguments), arrays_(arrays) {}

  /// `position` counts tiles along the placement's axis.
  void place(const Placement& placement, ValueId position);
  /// Places a looped axis only while `lower` runs.
  void inIteration(const Placement& placement, ValueId position, const std::function<void()>& lower);

  ValueId positionOf(int axis) const { return placed_.at(axis).position; }
  /// The index of the tile's first lane along a tiled axis.
  ValueId firstIndexOf(int axis);
  /// Each lane's index along the axis.
  Lanes indexOf(int axis) const { return placed_.at(axis).index; }
  /// Each lane's number in a kernel with one thread axis.
  Lanes thread() const;
  /// Which lanes lie within the extents of `axes`, and so are not padding.
  Lanes inside(simt::AxisSet axes);
  /// The looped axes whose loops enclose the current position.
  simt::AxisSet open() const { return open_; }

  /// Whether the tile's first lane is known to meet the guard.
  bool meets(simt::ValueId guard) const { return met_.contains(guard); }
  /// Runs `lower` with that known of the guards.
  void meeting(const std::vector<simt::ValueId>& guards, const std::function<void()>& lower);

  ValueId extentOf(int axis);
  /// The extent of the placement's dimension of the tile.
  ValueId tileOf(const Placement& placement);

private:
  struct Placed {
    ValueId position = -1;
    Lanes index;
    Lanes inside;
  };

  const Source& source_;
  Builder& builder_;
  LaneBuilder& lanes_;
  Arguments& arguments_;
  Arrays& arrays_;
  std::map<int, Placed> placed_;
  simt::AxisSet open_ = 0;
  std::set<simt::ValueId> met_;
};

} // namespace tilescope::tile
