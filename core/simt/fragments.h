#pragma once

#include "core/simt/kernel.h"

#include <span>

namespace tilescope::simt {

/// A matrix that a warp holds, laid out as by PTX's `mma`. It is cut into blocks of 8 rows and `4 * run` columns,
/// which are taken a column of blocks at a time. Of each block, lane `l` holds `run` neighbours in row `l / 4`.
struct Fragment {
  int rows = 0;
  int columns = 0;
  int run = 1;
  std::span<const ValueId> values; ///< Of each lane.

  /// The position, counted along rows, of one of a lane's values.
  int positionOf(int lane, int value) const;
};

/// The operands of a `warp_mma`, which gives `a * transposed(b) + c` in the layout of `c`. Its `rows` and `signs` are
/// constants: bits 0 and 1 of `signs` are set where the integers of `a` and `b` are unsigned. Factors of type f32
/// hold tf32 values.
struct WarpProduct {
  Fragment a;
  Fragment b;
  Fragment c;
};

/// The result points into the op.
WarpProduct productOf(const Op& op, ScalarType factor, int rows);

} // namespace tilescope::simt
