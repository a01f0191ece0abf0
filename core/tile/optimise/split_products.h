#pragma once

#include "core/tile/ir/program.h"

namespace tilescope::tile {

/// Moves the loop of a float32 GEMM to the tensor cores, if it only loads its operands. `work` counts multiply-adds.
///
/// The launcher splits each operand into three bfloat16 planes whose sum it is. Six of the nine products of planes are
/// summed, the small ones first; the other three are below float32's rounding. Tensor cores truncate, so each iteration
/// starts from zero and is added to the total outside them. If the planes cannot hold some element, the kernel runs its
/// float32 loop instead, so the host never waits for that test.
void splitProducts(Program& program, const LaunchExpr& work);

/// Whether `split` has planes, and needs no array or condition that `plain` lacks.
bool canStandIn(const Program& split, const Program& plain);

} // namespace tilescope::tile
