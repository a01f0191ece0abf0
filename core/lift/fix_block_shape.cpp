#include "core/lift/passes.h"

#include "core/lift/axis_edits.h"
#include "core/lift/rewrite.h"

namespace tilescope::lift {

using namespace simt;

void fixBlockShape(Kernel& kernel, const Dim3& block) {
  rewriteOps(kernel, [&](Builder& builder, Op& op) -> Replacement {
    if (op.code != Opcode::BlockDim) return std::nullopt;
    return std::vector{builder.integer(ScalarType::I32, block[op.target])};
  });
  for (int dimension = 0; dimension < 3; ++dimension) {
    kernel.axes[threadAxis(dimension)].extent = LaunchExpr::constant(block[dimension]);
    if (block[dimension] == 1)
      retireAxis(kernel, threadAxis(dimension), [](Builder& builder) { return builder.integer(ScalarType::I32, 0); });
  }
  // The ranges of the indices rest on this. CUDA's own limits on a grid already ensure it along y and z.
  kernel.assumptions.push_back({LaunchExpr::leaf(LaunchExpr::Kind::Grid, 0) * LaunchExpr::constant(block[0]),
                                LaunchExpr::constant(INT32_MAX),
                                "the grid must have fewer than 2**31 threads along x"});
}

} // namespace tilescope::lift
