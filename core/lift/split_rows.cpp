#include "core/lift/passes.h"

#include "core/analysis/dependence.h"
#include "core/lift/split_by_size.h"
#include "core/rewrite/survey.h"

#include <algorithm>

namespace tilescope::lift {
namespace {

using namespace rewrite;
using namespace simt;

/// Shorter rows are read as vectors of each thread.
constexpr int64_t shortestRow = 16;

/// How many accesses touch consecutive 8- or 16-bit elements along one of the axes. Wider ones are about as fast
/// singly, and measured up to 20% slower in rows.
int countContiguous(const Kernel& kernel, AxisSet axes) {
  const Survey survey(kernel);
  int count = 0;
  walk(survey.kernel.region, [&](const Op& op) {
    if (!accessesMemory(op.code) || byteSize(kernel.accessType(op)) > 2) return;
    const analysis::Polynomial index = survey.facts.polynomial(op.index());
    for (const ValueId atom : index.atoms()) {
      if (!survey.facts.isDefinedBy(atom, Opcode::Index) || !survey.variesAlong(atom, axes)) continue;
      const auto parts = index.linearIn(atom);
      if (!parts || parts->first.asConstant() != 1) continue;
      const auto varies = [&](ValueId other) { return survey.variesAlong(other, survey.axes[atom]); };
      count += std::ranges::none_of(parts->second.atoms(), varies) ? 1 : 0;
    }
  });
  return count;
}

} // namespace

/// cuTile cannot see that `i % width` counts up. It would divide for each element, and access them one by one.
Outcome splitIntoRows(Kernel& kernel) {
  const AxisSet flat = kernel.axesOfKind(Axis::Kind::Parallel);
  const auto reduces = [](const Op& op) { return crossesLanes(op.code); };
  if (findOp(kernel.region, reduces) != nullptr ||
      findOp(kernel.region, [](const Op& op) { return divides(op.code); }) == nullptr || !mayRunPastResults(kernel))
    return {};
  const auto ordered = [](const Kernel& which) { return analysis::orderedBuffers(which, analysis::Facts::of(which)); };
  Kernel split = kernel;
  const int columns = static_cast<int>(kernel.axes.size());
  if (!splitBySize(split, flat, Dividends::IndexAndRemainders)) return {};
  cutAxesToBounds(split);
  simplify(split);
  const LaunchExpr& width = split.axes[columns].extent;
  if ((width.isConstant() && width.value < shortestRow) || ordered(split) != ordered(kernel) ||
      countContiguous(split, axisBit(columns)) <= countContiguous(kernel, flat))
    return {};
  kernel = std::move(split);
  return {true, "the quotient and the remainder of a flat index became rows and columns"};
}

} // namespace tilescope::lift
