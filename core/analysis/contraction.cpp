#include "core/analysis/contraction.h"

#include "core/analysis/axes.h"
#include "core/analysis/axis_use.h"
#include "core/base/walk.h"

#include <algorithm>
#include <bit>

namespace tilescope::analysis {

using namespace simt;

std::optional<ValueId> maskOf(const Op& contract) {
  return contract.operands.size() > 2 ? std::optional(contract.operands.back()) : std::nullopt;
}

std::optional<ProductAxes> productAxes(const Kernel& kernel) {
  std::vector<const Op*> products;
  walk(kernel.region, [&](const Op& op) {
    if (op.code == Opcode::Contract) products.push_back(&op);
  });
  if (products.empty()) return std::nullopt;
  const std::vector<AxisSet> axes = inferAxes(kernel);
  const AxisUse use = surveyAxisUse(kernel);
  AxisSet involved = 0;
  for (const Op* product : products) involved |= operandAxes(*product, axes);
  constexpr int maxInvolved = 10;
  if ((use.used & kernel.axesOfKind(Axis::Kind::Thread)) != 0 || std::popcount(involved) > maxInvolved)
    return std::nullopt;

  std::optional<ProductAxes> best;
  constexpr double batchPenalty = 1e-3;
  double bestScore = -1;
  for (AxisSet tiled = involved; tiled != 0; tiled = (tiled - 1) & involved) {
    const auto sideOf = [&](const Op* product, size_t at) {
      return axes[product->operands[at]] & tiled & ~product->axes;
    };
    const auto suits = [&](const Op* product) {
      return (tiled & product->axes) != 0 && std::has_single_bit(sideOf(product, 0)) &&
             std::has_single_bit(sideOf(product, 1)) && sideOf(product, 0) != sideOf(product, 1);
    };
    if (!std::ranges::all_of(products, suits) || (use.whole & ~tiled) != 0) continue;
    // Tiles load best along the axes in which memory is contiguous.
    double score = 0;
    for (const int axis : axesIn(tiled)) score += use.reads[axis] + use.writes[axis];
    // An index of the grid that has fused with nothing is a batch rather than a row.
    score -= batchPenalty * std::popcount(tiled & kernel.axesOfKind(Axis::Kind::Block));
    if (score <= bestScore) continue;
    bestScore = score;
    const Op* const last = products.back();
    int rows = std::countr_zero(sideOf(last, 0));
    int columns = std::countr_zero(sideOf(last, 1));
    // With the result's own rows and columns, nothing has to be transposed.
    if (use.writes[rows] > use.writes[columns]) std::swap(rows, columns);
    best = ProductAxes{rows, columns, kernel.typeOf(last->operands[0]), std::countr_zero(last->axes), tiled, 0};
    for (const Op* product : products) {
      best->sides |= sideOf(product, 0) | sideOf(product, 1);
      ++best->count;
      best->hasMask |= maskOf(*product).has_value();
      best->hasHalves |= byteSize(kernel.typeOf(product->operands[0])) == 2;
    }
  }
  return best;
}

} // namespace tilescope::analysis
