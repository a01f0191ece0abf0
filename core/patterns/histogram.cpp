#include "core/patterns/matchers.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

/// What the access adds to an element that data picks, with an atomic, a retry loop or `bins[b]++`.
std::optional<ValueId> incrementOf(const Traits& traits, const Access& access) {
  if (access.isLoad() || !traits.isIndirect(access)) return std::nullopt;
  const ValueId written = access.written().back();
  if (access.op->code == Opcode::Atomic)
    return combiningOf(access.op->combiner) == Combining::Sum ? std::optional(written) : std::nullopt;
  const auto isOldValue = [&](ValueId value) {
    const Access* load = traits.flow.loadOf(value);
    return &traits.flow.definition(value) == access.op ||
           (load && load->op->target == access.op->target && traits.indexOf(*load) == traits.indexOf(access));
  };
  for (const ValueId value : traits.flow.copies(written)) {
    const Op& sum = traits.flow.definition(value);
    if (sum.code != Opcode::Add && sum.code != Opcode::FAdd) continue;
    for (const int side : {0, 1})
      if (std::ranges::any_of(traits.flow.copies(sum.operands[side]), isOldValue)) return sum.operands[1 - side];
  }
  return std::nullopt;
}

bool hasTwoCoordinates(const Traits& traits, const Access& update) {
  std::set<Polynomial> strides;
  std::set<ValueSet> samples;
  for (const auto& [atom, stride] : traits.dataStrides(update)) {
    strides.insert(stride);
    ValueSet loaded = traits.flow.sources({atom});
    std::erase_if(loaded, [&](ValueId value) { return !traits.flow.loadOf(value); });
    samples.insert(std::move(loaded));
  }
  return strides.size() >= 2 && samples.size() >= 2;
}

} // namespace

Match matchHistogram(const Traits& traits) {
  Match match{"histogram", "histogram_atomic"};
  const auto& accesses = traits.flow.accesses();
  const auto update =
      std::ranges::find_if(accesses, [&](const Access& access) { return incrementOf(traits, access).has_value(); });
  if (update == accesses.end()) return match;

  weigh(match, update->op, "data_picks_bin", 0.6, "A loaded value selects the element that is incremented.");
  if (!traits.flow.isData(*incrementOf(traits, *update))) {
    weigh(match, update->op, "counts", 0.3, "The increment is a count, not loaded data.");
  } else {
    weigh(match, update->op, "weights", 0.15, "The increment is a loaded weight.");
    match.variant = "histogram_weighted";
  }
  if (!update->isGlobal()) {
    weigh(match, update->op, "private_bins", 0.05, "Each block first counts into its own copy of the bins.");
    if (match.variant == "histogram_atomic") match.variant = "histogram_privatized";
  }
  if (hasTwoCoordinates(traits, *update)) {
    weigh(match, update->op, "two_coordinates", 0.05, "Two loaded values select the row and the column of the bin.");
    match.variant = "histogram_2d";
  }
  if (!traits.exchanges.empty() && traits.has(*incrementOf(traits, *update), Mark::Combined))
    weigh(match, update->op, "runs_folded", -0.35,
          "Runs of equal keys are reduced first, as in a segmented reduction.");
  const auto usesSlot = [&](const Output& output) {
    return output.isStore() && isAtomic(update->op->code) &&
           traits.flow.sources({output.op()->index()}).contains(update->op->result());
  };
  weigh(match, traits.firstOutput(usesSlot), "count_as_slot", -0.45,
        "The previous count is used as an output index, as in bucketing.");
  return match;
}

} // namespace tilescope::patterns
