#include "core/patterns/matchers.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

using Kind = Window::Dimension::Kind;

/// A division of a sum by something that is no data, or a multiplication by it.
const Op* averaging(const Traits& traits) {
  return traits.firstOp([&](const Op& op) {
    if (op.code != Opcode::FDiv && op.code != Opcode::FMul && op.code != Opcode::SDiv && op.code != Opcode::UDiv)
      return false;
    const auto isSum = [&](int side) {
      return traits.has(op.operands[side], Mark::Summed) && !traits.flow.isData(op.operands[1 - side]);
    };
    return isSum(0) || (op.code == Opcode::FMul && isSum(1));
  });
}

/// Whether the terms are elements as they were loaded.
bool reducesPlainElements(const Traits& traits, const Accumulation& sum) {
  return sum.kind != Combining::Other && sum.terms.size() == 1 &&
         !elementsOf(traits.flow, sum.terms[0]).nearest.empty();
}

bool weighWindow(Match& match, const Traits& traits) {
  for (const auto& [sum, window] : traits.sweeps) {
    const bool isMax = sum->kind == Combining::Extreme;
    const bool isAdaptive = window.count(Kind::Adaptive) > 0;
    if (!reducesPlainElements(traits, *sum)) continue;
    const bool slidesByOne = window.count(Kind::Sliding) == window.spatial() && window.spatial() > 0;
    if (slidesByOne && !isMax) continue; // A blur keeps the size.
    weigh(match, window.load->op, "window", 0.45, "Each output is a reduction over one window of the input.");
    if (isMax)
      weigh(match, sum->op, "window_maximum", slidesByOne ? 0.2 : 0.4, "The reduction is a maximum or a minimum.");
    else
      weigh(match, averaging(traits), "window_mean", 0.4, "The sum over the window is divided by the window's size.");
    if (isAdaptive)
      weigh(match, window.load->loops.back(), "adaptive_bounds", 0.1,
            "The bounds of the window are scaled from the output position, as in adaptive pooling.");
    match.variant =
        isAdaptive ? (isMax ? "adaptive_max_pool" : "adaptive_avg_pool") : (isMax ? "max_pool_2d" : "avg_pool_2d");
    return true;
  }
  return false;
}

/// A 2 x 2 window that is written out.
bool weighUnrolledWindow(Match& match, const Traits& traits) {
  const Neighbourhood& near = traits.neighbourhood;
  if (!near.isTile || near.overlaps || near.dimensions != 2 || near.points < 4 || traits.outputs.size() > 2 ||
      !traits.reduced.empty())
    return false;
  const bool isMax = traits.firstOp(Opcode::FMax) || traits.firstMarked(Mark::Compared);
  match.variant = isMax ? "max_pool_2d" : "avg_pool_2d";
  return weigh(match, near.load->op, "window", 0.65,
               "Each output combines a square window of elements, and the windows do not overlap.");
}

/// Whether the loops cover a height and a width.
bool coversPlane(const Traits& traits, const Accumulation& sum) {
  size_t sizes = 0;
  for (const Op* loop : sum.loops)
    if (const auto span = traits.indexing.spanOf(loop);
        span && span->end.terms().size() == 1 && traits.indexing.isFixed(span->end))
      sizes += span->end.terms().begin()->first.size();
  return sizes >= 2;
}

/// `(n * channels + c) * area + i`, in which the loop moves only `i`.
bool isBySampleAndChannel(const Traits& traits, const Access& load) {
  const Indexing& indexing = traits.indexing;
  const Polynomial first = indexing.atStart(traits.indexOf(load));
  std::set<size_t> sizes;
  for (const ValueId atom : indexing.coordinatesOf(load)) {
    const std::vector<ValueId> factors = Indexing::stride(first, atom).atoms();
    sizes.insert(std::ranges::count_if(
        factors, [&](ValueId factor) { return traits.flow.definition(factor).code == Opcode::Param; }));
  }
  const auto isArgument = [&](ValueId atom) { return traits.flow.definition(atom).code == Opcode::Param; };
  return sizes.contains(1) && sizes.contains(2) && !load.loops.empty() &&
         std::ranges::none_of(indexing.stridePerIteration(traits.indexOf(load), load.loops.back()).atoms(), isArgument);
}

void weighGlobal(Match& match, const Traits& traits) {
  if (traits.firstOutput(&Output::appliesReductionBack) || traits.firstMarked(Mark::RootOfSum)) return;
  const auto isPerChannel = [&](const Output& output) {
    return output.history.reduced != 0 && !traits.flow.isUniform(output.op()->index());
  };
  for (const Accumulation& sum : traits.accumulations) {
    const bool isMax = sum.kind == Combining::Extreme;
    if (!reducesPlainElements(traits, sum) || !sum.loads.front()->isGlobal() || traits.isIndirect(*sum.loads.front()))
      continue;
    if (!traits.firstOutput(isPerChannel) || (!isMax && !averaging(traits))) return;
    match.variant = isMax ? "global_max_pool" : "global_avg_pool";
    weigh(match, isMax ? sum.op : averaging(traits), isMax ? "row_maximum" : "row_mean", 0.3,
          isMax ? "Each output is the maximum of a range of elements."
                : "Each output is the mean of a range of elements.");
    if (coversPlane(traits, sum))
      weigh(match, sum.loops.back(), "whole_plane", 0.45,
            "The range is a whole image plane of height times width elements.");
    else if (sum.loops.size() == 1 && traits.sweeps.empty() && isBySampleAndChannel(traits, *sum.loads.front()))
      weigh(match, sum.loads.front()->op, "sample_and_channel", 0.3,
            "Two indices select the range, as a batch index and a channel select a plane.");
    return;
  }
}

} // namespace

Match matchPooling(const Traits& traits) {
  Match match{"pooling"};
  if (!weighWindow(match, traits) && !weighUnrolledWindow(match, traits)) weighGlobal(match, traits);
  return match;
}

} // namespace tilescope::patterns
