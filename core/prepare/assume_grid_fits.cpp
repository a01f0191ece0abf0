#include "core/prepare/passes.h"

#include "core/analysis/facts.h"
#include "core/rewrite/rewrite.h"

#include <algorithm>

namespace tilescope::prepare {

using namespace rewrite;
using namespace simt;

namespace {

/// The largest constant that the block's index is multiplied by: the block's size in `blockIdx.x * blockDim.x`, but 1
/// in a kernel with one row for each block.
int64_t largestBlockFactor(const Kernel& kernel) {
  const analysis::Facts facts = analysis::Facts::of(kernel);
  const auto isBlockIndex = [&](ValueId atom) {
    while (info(facts.definition(atom).code).signature == Signature::Cast) atom = facts.definition(atom).operands[0];
    return (facts.isDefinedBy(atom, Opcode::Index) && facts.definition(atom).target == blockAxis(0)) ||
           (facts.isDefinedBy(atom, Opcode::GridDim) && facts.definition(atom).target == 0);
  };
  int64_t largest = 1;
  walk(kernel.region, [&](const Op& op) {
    if (op.code != Opcode::Mul && op.code != Opcode::Shl) return;
    const analysis::Polynomial product = facts.polynomial(op.result());
    for (const auto& [atoms, factor] : product.terms())
      if (std::ranges::any_of(atoms, isBlockIndex)) largest = std::max(largest, factor);
  });
  return largest;
}

} // namespace

void assumeGridFits(Kernel& kernel) {
  const int64_t threads = kernel.axes[threadAxis(0)].extent.value;
  // Twice the factor leaves room to add a position within the block.
  const int64_t factor = std::min(2 * std::min(largestBlockFactor(kernel), threads), threads);
  kernel.assumptions.push_back({LaunchExpr::leaf(LaunchExpr::Kind::Grid, 0) * LaunchExpr::constant(factor),
                                LaunchExpr::constant(INT32_MAX),
                                factor == threads ? "the grid must have fewer than 2**31 threads along x"
                                                  : "the grid has too many blocks along x"});
}

} // namespace tilescope::prepare
