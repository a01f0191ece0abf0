#include "core/convert/form_advice.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope {
namespace {

/// The model cannot tell smaller differences.
constexpr double notableCost = 1.25;

/// Most passes are skipped for want of anything to do. One that met an obstacle names its line.
std::string obstacleOf(const ShapeResult& shape) {
  const auto found = std::ranges::find(shape.passes, "lift", &PassRecord::name);
  return found != shape.passes.end() ? found->reason
                                     : "a loop or an array is left that no pass could turn into whole-tile operations";
}

} // namespace

std::vector<Diagnostic> adviseOnForm(const KernelResult& kernel) {
  std::vector<Diagnostic> advice;
  if (!kernel.isConverted() || kernel.shapes.empty()) return advice;
  const auto faithful = std::ranges::find(kernel.shapes, Form::Faithful, &ShapeResult::form);
  const bool isTold = std::ranges::find(kernel.diagnostics, "W204", &Diagnostic::code) != kernel.diagnostics.end();
  if (faithful != kernel.shapes.end() && kernel.pattern && !kernel.pattern->best.isNone() && !isTold)
    advice.push_back(
        {"W204", kernel.nameRange,
         fmt::format("recognised as {}, but not lifted: {}", kernel.pattern->best.variant, obstacleOf(*faithful)),
         "The faithful form computes the same, with one lane for each thread."});

  const tile::Tiling& tiling = kernel.shapes.front().tiling;
  const auto chosen = std::ranges::find(tiling.candidates, tiling.chosen, &tile::Candidate::configuration);
  if (chosen != tiling.candidates.end() && chosen->cost >= notableCost) {
    const std::string best = tile::formatConfiguration(tiling.candidates.front().configuration);
    advice.push_back({"I400", kernel.nameRange,
                      fmt::format("the tile {} is modelled as {:.1f} times as fast as {}", best, chosen->cost,
                                  tile::formatConfiguration(tiling.chosen)),
                      fmt::format("Try --tile {}.", best)});
  }
  return advice;
}

} // namespace tilescope
