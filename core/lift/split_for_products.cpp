#include "core/lift/passes.h"

#include "core/lift/split_by_size.h"
#include "core/rewrite/rewrite.h"

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

constexpr int maxSplits = 4;

AxisSet axesFrom(const Kernel& kernel, int firstDimension) {
  AxisSet axes = 0;
  for (int axis = 0; axis < std::ssize(kernel.axes); ++axis)
    if (kernel.axes[axis].dimension >= firstDimension) axes |= axisBit(axis);
  return axes;
}

} // namespace

Outcome splitForProducts(Kernel& kernel) {
  const auto sums = [&](const Op& op) { return op.code == Opcode::Reduce && op.combiner == Opcode::FAdd; };
  if (findOp(kernel.region, sums) == nullptr || !mayRunPastResults(kernel)) return {};
  // Pixels that stay on one axis fill a tile better, so x is split last.
  for (const int firstDimension : {1, 0}) {
    Kernel trial = kernel;
    for (int splits = 1; splits <= maxSplits && splitBySize(trial, axesFrom(trial, firstDimension)); ++splits) {
      cutAxesToBounds(trial);
      dropNeedlessGuards(trial);
      simplify(trial);
      if (!findContractions(trial).applied) continue;
      kernel = std::move(trial);
      return {true,
              "an index was split into " + std::to_string(splits + 1) + " axes, and a sum became a matrix multiply"};
    }
  }
  return {};
}

} // namespace tilescope::lift
