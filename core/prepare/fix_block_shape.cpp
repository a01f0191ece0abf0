#include "core/prepare/passes.h"

#include "core/analysis/axes.h"
#include "core/rewrite/axis_edits.h"
#include "core/rewrite/rewrite.h"

namespace tilescope::prepare {

using namespace rewrite;
using namespace simt;

namespace {

/// Collects the active masks that every thread of the block reads together.
void findConvergedMasks(const Kernel& kernel, const Region& region, const std::vector<AxisSet>& axes,
                        std::set<ValueId>& masks) {
  for (const Op& op : region.ops) {
    if (op.code == Opcode::ActiveMask) masks.insert(op.result());
    if (op.regions.empty() || (analysis::controlAxes(op, axes) & kernel.axesOfKind(Axis::Kind::Thread)) != 0) continue;
    for (const Region& nested : op.regions) findConvergedMasks(kernel, nested, axes, masks);
  }
}

/// In a block of whole warps those are full. The sub-group functions of OpenCL and Metal then become plain shuffles.
void fillActiveMasks(Kernel& kernel) {
  for (bool goesOn = true; goesOn;) {
    std::set<ValueId> masks;
    findConvergedMasks(kernel, kernel.region, analysis::inferAxes(kernel), masks);
    rewriteOps(kernel, [&](Builder& builder, const Op& op) -> Replacement {
      if (op.code != Opcode::ActiveMask || !masks.contains(op.result())) return std::nullopt;
      return std::vector{builder.integer(ScalarType::I32, -1)};
    });
    goesOn = !masks.empty();
  }
}

} // namespace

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
  if (volume(block) % warpSize == 0) fillActiveMasks(kernel);
}

} // namespace tilescope::prepare
