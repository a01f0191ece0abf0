#include "core/convert/form_advice.h"

#include <algorithm>
#include <fmt/format.h>

namespace tilescope {
namespace {

/// The model cannot tell smaller differences.
constexpr double notableCost = 1.25;

std::string obstacleOf(const std::vector<PassRecord>& passes, std::string_view name) {
  const auto found =
      std::ranges::find_if(passes, [&](const PassRecord& pass) { return pass.name == name && !pass.applied; });
  return found == passes.end() ? "" : found->reason;
}

bool namesLine(std::string_view reason) { return reason.find("line ") != std::string_view::npos; }

Diagnostic notLifted(const KernelResult& kernel, const std::vector<PassRecord>& passes) {
  std::string reason = obstacleOf(passes, "lift");
  const std::string leftOver = obstacleOf(passes, "form");
  // Of the two ways of lifting, the one that did not get as far.
  const std::string other = obstacleOf(passes, "evaluate") + obstacleOf(passes, "rewrite");
  std::string hint = "The faithful form computes the same result, but may be slower.";
  if (!other.empty() && other != reason) hint += fmt::format(" A second way of lifting also failed: {}.", other);
  if (reason.empty())
    reason = leftOver;
  else if (!namesLine(reason) && !leftOver.empty())
    reason += ", and " + leftOver;
  return {"W204", kernel.nameRange, "the kernel could not be lifted to whole-tile operations: " + reason, hint};
}

} // namespace

bool liftingFinished(const std::vector<PassRecord>& passes) { return obstacleOf(passes, "lift").empty(); }

std::vector<Diagnostic> adviseOnForm(const KernelResult& kernel) {
  const auto faithful = std::ranges::find(kernel.shapes, Form::Faithful, &ShapeResult::form);
  const bool isTold = std::ranges::find(kernel.diagnostics, "W204", &Diagnostic::code) != kernel.diagnostics.end();
  if (!kernel.isConverted() || faithful == kernel.shapes.end() || isTold) return {};
  return {notLifted(kernel, faithful->passes)};
}

std::vector<Diagnostic> adviseOnTile(const KernelResult& kernel) {
  if (!kernel.isConverted() || kernel.shapes.empty()) return {};
  const tile::Tiling& tiling = kernel.shapes.front().tiling;
  const auto chosen = std::ranges::find(tiling.candidates, tiling.chosen, &tile::Candidate::configuration);
  if (chosen == tiling.candidates.end() || chosen->cost < notableCost) return {};
  const std::string best = tile::formatConfiguration(tiling.candidates.front().configuration);
  return {{"I400", kernel.nameRange,
           fmt::format("the cost model predicts that the tile {} is {:.1f} times as fast as {}", best, chosen->cost,
                       tile::formatConfiguration(tiling.chosen)),
           fmt::format("Try --tile {}.", best)}};
}

} // namespace tilescope
