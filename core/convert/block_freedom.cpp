#include "core/convert/block_freedom.h"

#include "core/analysis/global_threads.h"
#include "core/convert/work_sharing.h"
#include "core/prepare/passes.h"
#include "core/rewrite/rewrite.h"
#include "core/simt/marks.h"
#include "core/simt/views.h"

namespace tilescope {
namespace {

using namespace simt;
using Kind = BlockFreedom::Kind;

/// Puts a `reduce` in place of each marked reduction over all threads of the block.
class MarkedReductions {
public:
  explicit MarkedReductions(Kernel& kernel) : kernel_(kernel), uses_(rewrite::countUses(kernel)) {
    walk(kernel.region, [&](const Op& op) {
      if (op.code == Opcode::Const) constants_.insert(op.result());
      if (op.code == Opcode::BlockDim && op.target == 0) widths_.insert(op.result());
    });
    replaceIn(kernel.region);
  }

  int64_t mostThreads = maxBlockThreads;

private:
  using Place = std::vector<Op>::iterator;

  static bool isMark(const Op& op, Mark first, Mark last) {
    return op.code == Opcode::Fence && markOf(op) >= first && markOf(op) <= last;
  }

  void replaceIn(Region& region) {
    for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
      for (Region& nested : op->regions) replaceIn(nested);
      if (!isMark(*op, Mark::BlockSum, Mark::BlockMin)) continue;
      const auto end = std::find_if(op, region.ops.end(),
                                    [](const Op& last) { return isMark(last, Mark::BlockEnd, Mark::BlockEnd); });
      if (end == region.ops.end()) return;
      if (auto ops = replacementOf(op, end))
        op = region.ops.insert(region.ops.erase(op, end + 1), ops->ops.begin(), ops->ops.end());
    }
  }

  std::optional<Region> replacementOf(Place mark, Place end) {
    const Region marked{.ops = {mark, end}};
    std::set<ValueId> defined;
    std::map<ValueId, int> used;
    walk(marked, [&](const Op& op) {
      defined.insert(op.results.begin(), op.results.end());
      for (const Region& nested : op.regions) defined.insert(nested.arguments.begin(), nested.arguments.end());
      for (const ValueId operand : op.operands) ++used[operand];
    });
    std::vector<ValueId> inputs, outputs;
    for (const auto& [value, count] : used)
      if (!defined.contains(value) && !constants_.contains(value)) inputs.push_back(value);
    std::ranges::copy_if(defined, std::back_inserter(outputs),
                         [&](ValueId value) { return uses_[value] > used[value]; });
    // What comes from outside is the value of each thread, and how many threads have one.
    const bool countsAll = std::erase_if(inputs, [&](ValueId value) { return widths_.contains(value); }) == 1;
    if (!countsAll || inputs.size() != 1 || outputs.size() != 1) return std::nullopt;
    const ScalarType type = kernel_.typeOf(outputs.front());
    const Mark kind = markOf(*mark);
    if (type != kernel_.typeOf(inputs.front()) || (kind != Mark::BlockSum && !isFloat(type))) return std::nullopt;
    const Opcode sum = isFloat(type) ? Opcode::FAdd : Opcode::Add;
    const Opcode extreme = kind == Mark::BlockMax ? Opcode::FMax : Opcode::FMin;
    mostThreads = std::min<int64_t>(mostThreads, mark->target);
    Region replacement;
    Builder builder(kernel_, replacement);
    builder.append({.code = Opcode::Reduce,
                    .operands = {inputs.front(), builder.boolean(true)},
                    .results = outputs,
                    .combiner = kind == Mark::BlockSum ? sum : extreme,
                    .axes = axisBit(threadAxis(0))});
    return replacement;
  }

  Kernel& kernel_;
  std::vector<int> uses_;
  std::set<ValueId> constants_, widths_;
};

Kernel withOneThreadAlong(Kernel kernel, int dimension) {
  rewrite::rewriteOps(kernel, [&](Builder& builder, const Op& op) -> rewrite::Replacement {
    const bool isExtent = op.code == Opcode::BlockDim && op.target == dimension;
    if (!isExtent && (op.code != Opcode::Index || op.target != threadAxis(dimension))) return std::nullopt;
    return std::vector{builder.integer(ScalarType::I32, isExtent ? 1 : 0)};
  });
  return kernel;
}

/// `i += blockDim.x` is unsigned in C++, but a counter that wrapped would leave every array.
void assumeCountersFit(Kernel& kernel) {
  std::set<ValueId> steps, tests;
  walk(kernel.region, [&](const Op& op) {
    if (op.code != Opcode::Loop) return;
    steps.insert(LoopView(op).next().begin(), LoopView(op).next().end());
    tests.insert(LoopView(op).condition());
  });
  walk(kernel.region, [&](Op& op) {
    if (op.code == Opcode::Add && steps.contains(op.result())) op.noSignedWrap = true;
    if (op.code == Opcode::ULt && tests.contains(op.result())) op.code = Opcode::SLt;
  });
}

/// With counted loops, and values in place of local arrays.
Kernel tidied(Kernel kernel) {
  rewrite::simplify(kernel);
  prepare::normaliseMemory(kernel, ScalarType::I64);
  rewrite::simplify(kernel);
  assumeCountersFit(kernel);
  prepare::findCountedLoops(kernel);
  if (prepare::promoteLocalArrays(kernel).applied) prepare::findCountedLoops(kernel);
  rewrite::simplify(kernel);
  return kernel;
}

bool has(const Kernel& kernel, Opcode code, int target) {
  return rewrite::findOp(kernel.region, [&](const Op& op) { return op.code == code && op.target == target; }) !=
         nullptr;
}

BlockFreedom::Axis regrouped(const Kernel& kernel, int dimension) {
  // The block's number is then the thread's, and the grid's extent the number of threads.
  Kernel flat = withOneThreadAlong(kernel, dimension);
  flat.axes[blockAxis(dimension)].extent = LaunchExpr::leaf(LaunchExpr::Kind::Grid, 0);
  rewrite::simplify(flat);
  if (!has(flat, Opcode::GridDim, dimension)) return analysis::boundOnActiveThreads(flat, blockAxis(dimension));
  if (!sharesOutWork(tidied(std::move(flat)), blockAxis(dimension))) return {Kind::Regrouped};
  return {Kind::Regrouped, LaunchExpr::constant(0)};
}

bool hasLoop(const Kernel& kernel) {
  return rewrite::findOp(kernel.region, [](const Op& op) { return isLoop(op.code); }) != nullptr;
}

} // namespace

BlockFreedom findBlockFreedom(const frontend::SourceKernel& source, const Dim3& block) {
  Kernel kernel = source.withMarks.value_or(*source.kernel);
  BlockFreedom freedom{.mostThreads = MarkedReductions(kernel).mostThreads};
  if (source.launchBound.value_or(0) > 0)
    freedom.mostThreads = std::min<int64_t>(freedom.mostThreads, *source.launchBound);
  rewrite::removeDeadCode(kernel);
  bool cooperates = false, countsOnWarps = false;
  walk(kernel.region, [&](const Op& op) {
    const bool waits = op.code == Opcode::Barrier;
    cooperates |= waits || op.code == Opcode::Reduce || rewrite::accessesSpace(kernel, op, MemorySpace::Shared);
    countsOnWarps |= (synchronises(op.code) && !waits) || op.code == Opcode::Fence || op.isVolatile;
  });
  if (countsOnWarps || volume(block) > freedom.mostThreads || (cooperates && volume(block) != block[0])) return {};
  if (cooperates) kernel = withOneThreadAlong(withOneThreadAlong(std::move(kernel), 1), 2);
  std::optional<Kernel> tidy;
  for (int dimension = 0; dimension < 3; ++dimension) {
    if (!has(kernel, Opcode::BlockDim, dimension)) continue;
    if (!cooperates && analysis::usesOnlyGlobalThreads(kernel, dimension)) {
      freedom.axes[dimension] = regrouped(kernel, dimension);
    } else if (hasLoop(kernel)) {
      if (!tidy) tidy = tidied(kernel);
      if (sharesOutWork(*tidy, threadAxis(dimension))) freedom.axes[dimension].kind = Kind::Free;
    }
  }
  return freedom;
}

} // namespace tilescope
