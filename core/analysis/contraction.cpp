#include "core/analysis/contraction.h"

#include "core/analysis/axes.h"
#include "core/base/walk.h"

#include <algorithm>

namespace tilescope::analysis {

using namespace simt;

std::optional<ProductAxes> productAxes(const Kernel& kernel) {
  std::vector<const Op*> products;
  walk(kernel.region, [&](const Op& op) {
    if (op.code == Opcode::Contract) products.push_back(&op);
  });
  if (products.empty() || kernel.axesOfKind(Axis::Kind::Thread) != 0) return std::nullopt;
  const std::vector<AxisSet> axes = inferAxes(kernel);
  for (int rows = 0; rows < std::ssize(kernel.axes); ++rows)
    for (int columns = 0; columns < std::ssize(kernel.axes); ++columns) {
      const AxisSet both = axisBit(rows) | axisBit(columns);
      if ((both & ~kernel.axesOfKind(Axis::Kind::Parallel)) != 0 ||
          kernel.axes[rows].dimension <= kernel.axes[columns].dimension)
        continue;
      const auto suits = [&](const Op* product) {
        const AxisSet left = axes[product->operands[0]] & both;
        const AxisSet right = axes[product->operands[1]] & both;
        return left != 0 && right != 0 && (left & right) == 0;
      };
      if (std::ranges::all_of(products, suits))
        return ProductAxes{rows, columns, kernel.typeOf(products.front()->operands[0])};
    }
  return std::nullopt;
}

} // namespace tilescope::analysis
