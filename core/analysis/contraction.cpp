#include "core/analysis/contraction.h"

#include "core/analysis/axes.h"
#include "core/analysis/facts.h"
#include "core/base/walk.h"

#include <algorithm>

namespace tilescope::analysis {

using namespace simt;

namespace {

AxisSet axesOfContiguousStores(const Kernel& kernel) {
  const Facts facts = Facts::of(kernel);
  AxisSet axes = 0;
  walk(kernel.region, [&](const Op& op) {
    if (op.code != Opcode::Store) return;
    const Polynomial index = facts.polynomial(op.index());
    for (const auto& [monomial, coefficient] : index.terms())
      if (coefficient == 1 && monomial.size() == 1 && facts.isDefinedBy(monomial.front(), Opcode::Index))
        axes |= axisBit(facts.definition(monomial.front()).target);
  });
  return axes;
}

} // namespace

std::optional<ProductAxes> productAxes(const Kernel& kernel) {
  std::vector<const Op*> products;
  walk(kernel.region, [&](const Op& op) {
    if (op.code == Opcode::Contract) products.push_back(&op);
  });
  if (products.empty() || kernel.axesOfKind(Axis::Kind::Thread) != 0) return std::nullopt;
  const std::vector<AxisSet> axes = inferAxes(kernel);
  const AxisSet contiguous = axesOfContiguousStores(kernel);
  std::optional<ProductAxes> best;
  for (int rows = 0; rows < std::ssize(kernel.axes); ++rows)
    for (int columns = 0; columns < std::ssize(kernel.axes); ++columns) {
      const AxisSet both = axisBit(rows) | axisBit(columns);
      const auto suits = [&](const Op* product) {
        const AxisSet left = axes[product->operands[0]] & both;
        const AxisSet right = axes[product->operands[1]] & both;
        return left != 0 && right != 0 && (left & right) == 0;
      };
      if ((both & ~kernel.axesOfKind(Axis::Kind::Parallel)) != 0 || !std::ranges::all_of(products, suits)) continue;
      // With the result's own rows and columns, nothing has to be transposed.
      if (!best || (contiguous & axisBit(columns)) != 0)
        best = ProductAxes{rows, columns, kernel.typeOf(products.front()->operands[0])};
    }
  return best;
}

} // namespace tilescope::analysis
