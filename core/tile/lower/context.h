#pragma once

#include "core/tile/lower/arithmetic.h"
#include "core/tile/lower/control_mask.h"
#include "core/tile/lower/positions.h"
#include "core/tile/lower/values.h"

namespace tilescope::tile {

/// What the functions that lower ops work with. Each member keeps one kind of state, and uses only those above it.
struct Context {
  Context(const simt::Kernel& kernel, const Schedule& schedule, Values::LowerOp lowerOp)
      : source(kernel, schedule), values(source, builder, lanes, std::move(lowerOp)) {}

  Lanes mask() const { return controlMask.current(); }

  const Source source;
  Program program;
  Builder builder{program};
  LaneBuilder lanes{builder, source.schedule};
  Arguments arguments{source.kernel, program, builder};
  Arithmetic arithmetic{source.kernel, source.kernel, source.facts, program, builder};
  Arrays arrays{source, program, builder, arguments};
  Positions positions{source, builder, lanes, arguments, arrays};
  ControlMask controlMask{builder, lanes.always()};
  Values values;
  /// The result of each `ct.mma` of warps, by the lanes' values that were taken from it.
  std::map<std::vector<ValueId>, ValueId> warpAccumulators;
};

} // namespace tilescope::tile
