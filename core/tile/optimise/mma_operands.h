#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// A loop's `x + mma(a, b, 0)` becomes `mma(a, b, x)`, which needs half the registers.
void accumulateInMmas(Program& program);

/// An operand that is the same in each iteration, such as attention's queries, is loaded once.
void hoistMmaOperands(Program& program);

/// Marks the 16-bit operands whose rows may be unaligned. `work` counts the multiply-adds.
void askForAlignedRows(Program& program, const LaunchExpr& work);

} // namespace tilescope::tile
