#include "core/lift/passes.h"

#include "core/analysis/axes.h"
#include "core/analysis/dependence.h"
#include "core/analysis/thread_values.h"
#include "core/rewrite/axis_edits.h"
#include "core/rewrite/rewrite.h"

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

bool usesIndex(const Kernel& kernel, int axis) {
  return findOp(kernel.region, [&](const Op& op) { return op.code == Opcode::Index && op.target == axis; }) != nullptr;
}

/// Any two axes can be renamed as one. It pays if nothing is left that takes them apart again.
bool tryToFuse(Kernel& kernel, int outer, int inner) {
  const AxisSet both = axisBit(outer) | axisBit(inner);
  const auto tellsApart = [&](const Op& op) {
    const AxisSet named = op.axes & both;
    return named != 0 && named != both;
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

int fuseAll(Kernel& kernel, Axis::Kind outerKind) {
  std::vector<int> inners = analysis::threadAxesInOrder(kernel);
  // An atomic that does not run along a loop axis would come to run once for each of its points.
  AxisSet loops = outerKind != Axis::Kind::Thread ? kernel.axesOfKind(Axis::Kind::Loop) : 0;
  const std::vector<AxisSet> axes = loops != 0 ? analysis::inferAxes(kernel) : std::vector<AxisSet>{};
  walk(kernel.region, [&](const Op& op) {
    if (loops != 0 && isAtomic(op.code)) loops &= axes[op.index()];
  });
  for (const int axis : analysis::axesIn(loops))
    if (kernel.axes[axis].extent.isConstant() && kernel.axes[axis].extent.value > 0) inners.push_back(axis);
  for (int outer = 0; outer < std::ssize(kernel.axes); ++outer)
    for (const int inner : inners)
      if (kernel.axes[outer].kind == outerKind && outer != inner && tryToFuse(kernel, outer, inner))
        return 1 + fuseAll(kernel, outerKind);
  return 0;
}

/// `t / 16` and `t % 16` are two axes in disguise. Splitting them pays if a part then fuses with the grid.
int splitAndFuse(Kernel& kernel) {
  const analysis::Facts facts = analysis::Facts::of(kernel);
  const auto divides = [&](const Op& op) {
    return (op.code == Opcode::SDiv || op.code == Opcode::AShr) && facts.constant(op.operands[1]) &&
           facts.isDefinedBy(op.operands[0], Opcode::Index) &&
           kernel.axes[facts.definition(op.operands[0]).target].kind == Axis::Kind::Thread;
  };
  const Op* quotient = findOp(kernel.region, divides);
  if (quotient == nullptr || !hasRoomForAxes(kernel, 2)) return 0;
  const int axis = facts.definition(quotient->operands[0]).target;
  const uint64_t amount = *facts.constant(quotient->operands[1]);
  const uint64_t width = quotient->code == Opcode::SDiv ? amount : uint64_t{1} << (amount % 64);
  const auto follows = [&](const Op& op) {
    return (op.code == Opcode::Scan || op.code == Opcode::At) && op.axes == axisBit(axis);
  };
  if (width < 2 || kernel.axes[axis].extent.value % width != 0 || findOp(kernel.region, follows) != nullptr) return 0;
  Kernel trial = kernel;
  splitAxis(trial, axis, static_cast<int>(width));
  simplify(trial);
  const int withLoops = fuseLoopAxes(trial).applied ? 1 : 0;
  const int fused = withLoops + fuseAll(trial, Axis::Kind::Block);
  if (fused > 0) kernel = std::move(trial);
  return fused;
}

Outcome fuse(Kernel& kernel, bool joinsBlocks) {
  // With shared memory gone, barriers order only global memory.
  if (analysis::orderedBuffers(kernel, analysis::Facts::of(kernel)).empty())
    rewriteOps(kernel,
               [](Builder&, Op& op) { return synchronises(op.code) ? Replacement(std::in_place) : std::nullopt; });
  if (findOp(kernel.region, [](const Op& op) { return synchronises(op.code); }) != nullptr)
    return {false, "the threads of a block exchange values through global memory"};

  int fused = fuseAll(kernel, Axis::Kind::Thread);
  fused += fuseLoopAxes(kernel).applied ? 1 : 0;
  if (joinsBlocks) fused += fuseAll(kernel, Axis::Kind::Block);
  if (joinsBlocks) fused += splitAndFuse(kernel);
  // A guard on whole rows of tiles is in the way until it has become an extent.
  if (fused > 0 && joinsBlocks && (kernel.axesOfKind(Axis::Kind::Loop) | kernel.axesOfKind(Axis::Kind::Thread)) != 0) {
    cutAxesToBounds(kernel);
    fused += fuseAll(kernel, Axis::Kind::Parallel);
  }
  if (fused == 0) return {false, "no two axes are used only as `outer * extent + inner`"};
  return {true, counted(fused, "pair") + " of axes became one axis"};
}

} // namespace

Outcome fuseAxes(Kernel& kernel) { return fuse(kernel, true); }

Outcome fuseAxesWithinBlocks(Kernel& kernel) { return fuse(kernel, false); }

} // namespace tilescope::lift
