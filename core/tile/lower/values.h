#pragma once

#include "core/tile/lower/lanes.h"
#include "core/tile/lower/source.h"

namespace tilescope::tile {

/// The tile that stands for each SIMT value.
class Values {
public:
  using LowerOp = std::function<void(const simt::Op&)>;

  /// A value that varies along a looped axis is lowered only when it is asked for, by `lowerOp`.
  Values(const Source& source, Builder& builder, LaneBuilder& lanes, LowerOp lowerOp);

  bool isLowered(simt::ValueId value) const { return lowered_[value].id >= 0; }
  Lanes get(simt::ValueId value);
  void set(simt::ValueId value, Lanes lowered);
  void setResults(const simt::Op& op, const std::vector<ValueId>& results);
  /// `value` in the dtype and shape that `variable` keeps through a loop or a branch.
  ValueId fit(Lanes value, simt::ValueId variable);
  /// Runs `lower` with the values that vary along `axes` forgotten, and then forgets what it has lowered.
  void afreshAlong(simt::AxisSet axes, const std::function<void()>& lower);

private:
  const Source& source_;
  Builder& builder_;
  LaneBuilder& lanes_;
  LowerOp lowerOp_;
  std::vector<Lanes> lowered_;
  /// Values whose one use is to become the next value of their variable. Unnamed, they print inside the `where`.
  std::set<simt::ValueId> merged_;
};

} // namespace tilescope::tile
