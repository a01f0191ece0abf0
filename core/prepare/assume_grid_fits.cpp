#include "core/prepare/passes.h"

#include "core/analysis/facts.h"
#include "core/rewrite/rewrite.h"
#include "core/simt/views.h"

#include <algorithm>

namespace tilescope::prepare {

using namespace rewrite;
using namespace simt;

namespace {

/// A thread takes at most this many elements in a vector or an unrolled loop. A larger factor is the length of a row.
constexpr int64_t mostElementsOfAThread = 32;

/// The largest constant that the block's index, or the size of the grid, is multiplied by in the value.
int64_t blockFactorOf(const analysis::Facts& facts, ValueId value) {
  const auto isBlockIndex = [&](ValueId atom) {
    while (info(facts.definition(atom).code).signature == Signature::Cast) atom = facts.definition(atom).operands[0];
    return (facts.isDefinedBy(atom, Opcode::Index) && facts.definition(atom).target == blockAxis(0)) ||
           (facts.isDefinedBy(atom, Opcode::GridDim) && facts.definition(atom).target == 0);
  };
  int64_t largest = 0;
  const analysis::Polynomial polynomial = facts.polynomial(value);
  for (const auto& [atoms, factor] : polynomial.terms())
    if (std::ranges::any_of(atoms, isBlockIndex)) largest = std::max(largest, factor);
  return largest;
}

/// The same for the 32-bit parts of an index, in elements of the array.
int64_t elementsOfABlock(const Kernel& kernel, const analysis::Facts& facts, const Op& access) {
  const int64_t elements = Kernel::accessWidth(access) * byteSize(kernel.accessType(access)) /
                           byteSize(kernel.buffers[access.target].element);
  int64_t largest = 0;
  const auto visit = [&](const auto& self, ValueId value, int64_t scale) -> void {
    const Op& op = facts.definition(value);
    const auto amount = op.operands.size() == 2 ? facts.constant(op.operands[1]).value_or(0) : 0;
    if (kernel.typeOf(value) == ScalarType::I32)
      largest = std::max(largest, std::min<int64_t>(blockFactorOf(facts, value), INT32_MAX) * scale /
                                      Kernel::accessWidth(access));
    else if (op.code == Opcode::SExt || op.code == Opcode::ZExt || op.code == Opcode::Add)
      for (const ValueId operand : op.operands) self(self, operand, scale);
    else if ((op.code == Opcode::Mul || op.code == Opcode::SDiv) && amount > 0 && amount <= mostElementsOfAThread)
      self(self, op.operands[0],
           op.code == Opcode::Mul ? scale * static_cast<int64_t>(amount) : scale / static_cast<int64_t>(amount));
  };
  visit(visit, access.index(), elements);
  return largest;
}

} // namespace

void assumeGridFits(Kernel& kernel) {
  const int64_t threads = kernel.axes[threadAxis(0)].extent.value;
  const analysis::Facts facts = analysis::Facts::of(kernel);
  // It is the block's size in `blockIdx.x * blockDim.x`, but 1 in a kernel with one row for each block.
  int64_t multiplier = 1;
  int64_t elements = 0;
  const auto note = [&](int64_t count) {
    elements = count <= mostElementsOfAThread * threads ? std::max(elements, count) : elements;
  };
  walk(kernel.region, [&](const Op& op) {
    if (op.code == Opcode::Mul || op.code == Opcode::Shl)
      multiplier = std::max(multiplier, blockFactorOf(facts, op.result()));
    if (accessesSpace(kernel, op, MemorySpace::Global)) note(elementsOfABlock(kernel, facts, op));
    if (op.code != Opcode::Loop) return;
    const LoopView loop(op);
    for (size_t at = 0; at < loop.initial().size(); ++at)
      if (kernel.typeOf(loop.initial()[at]) == ScalarType::I32 &&
          facts.isComputedFrom(loop.condition(), loop.carried()[at]))
        note(blockFactorOf(facts, loop.initial()[at]));
  });
  // Twice the multiplier leaves room to add a position within the block.
  const int64_t factor = std::max(elements, std::min(2 * std::min(multiplier, threads), threads));
  kernel.assumptions.push_back({LaunchExpr::leaf(LaunchExpr::Kind::Grid, 0) * LaunchExpr::constant(factor),
                                LaunchExpr::constant(INT32_MAX),
                                factor == threads ? "the grid must have fewer than 2**31 threads along x"
                                                  : "the grid has too many blocks along x"});
}

} // namespace tilescope::prepare
