#include "core/lift/passes.h"

#include "core/analysis/dependence.h"
#include "core/analysis/thread_values.h"
#include "core/lift/axis_edits.h"
#include "core/lift/rewrite.h"

namespace tilescope::lift {
namespace {

using namespace simt;

bool usesIndex(const Kernel& kernel, int axis) {
  return findOp(kernel.region, [&](const Op& op) { return op.code == Opcode::Index && op.target == axis; }) != nullptr;
}

/// Any two axes can be renamed as one. It pays if nothing is left that takes them apart again.
bool tryToFuse(Kernel& kernel, int outer, int inner) {
  const AxisSet both = axisBit(outer) | axisBit(inner);
  const auto tellsApart = [&](const Op& op) {
    const AxisSet named = op.axes & both;
    return named != 0 && (named != both || op.code == Opcode::At);
  };
  if (!hasRoomForAxes(kernel, 1) || !usesIndex(kernel, outer) || !usesIndex(kernel, inner) ||
      findOp(kernel.region, tellsApart) != nullptr)
    return false;
  Kernel trial = kernel;
  fuseAxisPair(trial, outer, inner);
  const ValueId quotient = findOp(trial.region, [](const Op& op) { return op.code == Opcode::SDiv; })->result();
  simplify(trial);
  if (findOp(trial.region, [&](const Op& op) { return op.code == Opcode::SDiv && op.result() == quotient; }) != nullptr)
    return false;
  kernel = std::move(trial);
  return true;
}

} // namespace

Outcome fuseAxes(Kernel& kernel) {
  // With shared memory gone, barriers order only global memory.
  if (analysis::orderedBuffers(kernel, analysis::Facts::of(kernel)).empty())
    rewriteOps(kernel,
               [](Builder&, Op& op) { return synchronises(op.code) ? Replacement(std::in_place) : std::nullopt; });
  if (findOp(kernel.region, [](const Op& op) { return synchronises(op.code); }) != nullptr)
    return {false, "the threads of a block exchange values through global memory"};

  int fused = 0;
  const auto fuseOnce = [&](Axis::Kind outerKind) {
    const std::vector<int> threadAxes = analysis::threadAxesInOrder(kernel);
    for (int outer = 0; outer < std::ssize(kernel.axes); ++outer)
      for (const int inner : threadAxes)
        if (kernel.axes[outer].kind == outerKind && outer != inner && tryToFuse(kernel, outer, inner)) return true;
    return false;
  };
  for (const Axis::Kind kind : {Axis::Kind::Thread, Axis::Kind::Block})
    while (fuseOnce(kind)) ++fused;
  if (fused == 0) return {false, "no two axes are used only as `outer * extent + inner`"};
  return {true, std::to_string(fused) + " pairs fused"};
}

} // namespace tilescope::lift
