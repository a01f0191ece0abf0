#include "core/patterns/matchers.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

using Kind = Window::Dimension::Kind;

/// The variants are named by their usual sizes. Another size gets the nearest.
void chooseVariant(Match& match, size_t dimensions, size_t points) {
  if (dimensions >= 3)
    match.variant = "stencil_3d";
  else if (dimensions == 2)
    match.variant = points <= 5 ? "stencil_2d_5pt" : "stencil_2d_9pt";
  else
    match.variant = points <= 3 ? "stencil_1d_3pt" : "stencil_1d_5pt";
}

/// A store that moves with a loop, of a value that needs an element which an earlier iteration has loaded.
const Op* planesInRegisters(const Traits& traits) {
  return traits.firstOutput([&](const Output& output) {
    if (output.access->loops.empty()) return false;
    const Op* loop = output.access->loops.back();
    const ValueSet behind =
        traits.flow.copies(output.access->written().front(), [](const Op& op) { return isPure(op.code); });
    const auto isKept = [&](ValueId carried) { return behind.contains(carried) && traits.flow.isData(carried); };
    const Polynomial perIteration = traits.indexing.stridePerIteration(traits.indexOf(*output.access), loop);
    return perIteration.terms().size() == 1 && perIteration.terms().begin()->first.size() >= 2 &&
           std::ranges::any_of(loop->regions.front().arguments, isKept);
  });
}

void weighNeighbours(Match& match, const Traits& traits) {
  const Neighbourhood& near = traits.neighbourhood;
  weigh(match, near.load->op, "neighbours", 0.6,
        "Each output reads " + std::to_string(near.points) +
            " elements of one array at fixed offsets, and neighbouring threads read them too.");
  if (near.points > 2)
    weigh(match, near.load->op, "both_sides", 0.25,
          near.dimensions == 1 ? "The offsets lie along one dimension."
                               : "The offsets span " + std::to_string(near.dimensions) + " dimensions.");
  const bool marches =
      near.dimensions == 2 && weigh(match, planesInRegisters(traits), "marching", 0.05,
                                    "A loop marches through planes and keeps the most recent ones in registers.");
  chooseVariant(match, marches ? 3 : near.dimensions, near.points);
}

void weighSweep(Match& match, const Traits& traits) {
  const auto sliding = [](const Sweep& sweep) { return sweep.window.count(Kind::Sliding); };
  const auto widest = std::ranges::max_element(traits.sweeps, {}, sliding);
  if (widest == traits.sweeps.end() || sliding(*widest) == 0) return;
  weigh(match, widest->window.load->op, "sliding_window", 0.75,
        "A loop visits the elements around each thread's own element.");
  size_t points = 1;
  for (const Window::Dimension& dimension : widest->window.dimensions) {
    if (dimension.kind == Kind::Sliding) points *= dimension.taps.value_or(5);
    if (!dimension.taps && sliding(*widest) == 1) match.alsoVariants = {"stencil_1d_3pt"};
  }
  chooseVariant(match, sliding(*widest), points);
}

} // namespace

Match matchStencil(const Traits& traits) {
  Match match{"stencil"};
  if (traits.neighbourhood.overlaps)
    weighNeighbours(match, traits);
  else
    weighSweep(match, traits);
  if (match.evidence.empty()) return match;
  const auto isOwnPoint = [&](const Output& output) {
    return output.isStore() && !traits.isIndirect(*output.access) && traits.flow.variesByThread(output.op()->index());
  };
  if (!weigh(match, traits.firstOutput(isOwnPoint), "own_point", 0.05, "Each thread writes its own grid point.") &&
      !traits.outputs.empty())
    weigh(match, traits.outputs.front().op(), "no_grid_of_results", -0.4, "The outputs do not form a grid.");
  if (!traits.exchanges.empty())
    weigh(match, traits.exchanges.front().op, "scaling_distance", -0.4,
          "Threads combine values at a stride that halves or doubles.");
  return match;
}

} // namespace tilescope::patterns
