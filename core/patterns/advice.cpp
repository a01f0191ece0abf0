#include "core/patterns/advice.h"

#include "core/patterns/matchers.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tilescope::patterns {
namespace {

using namespace simt;

constexpr double sureFrom = 0.65;
constexpr double nearMissFrom = 0.35;
constexpr double conflictFrom = -0.2;
constexpr double closeWithin = 0.105;

struct Upgrade {
  std::string_view variant;
  std::string_view evidence; ///< What the match must have, and where the advice points.
  std::string_view better;
  std::string_view how;
};

constexpr std::array upgrades{
    Upgrade{"naive_gemm", "multiply_accumulate", "tiled_gemm",
            "Stage tiles of both matrices in shared memory, so that a block loads each element from global memory only "
            "once."},
    Upgrade{"tiled_gemm", "multiply_accumulate", "register_blocked",
            "Let each thread compute a small block of outputs in registers, so that one shared-memory load feeds "
            "several multiply-adds."},
    Upgrade{"tree_reduction", "stride_halving", "warp_shuffle",
            "Reduce within each warp with shuffles, so that the block needs only one barrier."},
    Upgrade{"tree_reduction", "stride_doubling", "warp_shuffle",
            "Reduce within each warp with shuffles, so that the block needs only one barrier."},
    Upgrade{"spmv_csr", "row_bounds", "spmv_csr_warp",
            "If the rows have a dozen nonzeros or more, assign a warp to each row, so that its loads coalesce."},
    Upgrade{
        "multi_head_attention", "softmax_of_scores", "flash_attention_v2",
        "Use an online softmax, with a running maximum and sum, so that the scores are never stored or recomputed."},
    Upgrade{"flash_attention", "output_in_memory", "flash_attention_v2",
            "Give each block a tile of queries, and keep its output in registers until the end."},
    Upgrade{"bitonic_sort", "compare_exchange", "bitonic_sort_shared",
            "Run all steps whose compare distance fits within a block in one launch, in shared memory."},
};

std::string percent(double confidence) { return std::to_string(std::lround(confidence * 100)) + "%"; }
SourceRange placeOf(const Match& match) { return match.evidence.front().range; }

void addWarnings(const Recognition& recognition, std::vector<Diagnostic>& notes) {
  const Match& best = recognition.best;
  const Match* second = recognition.runnersUp.empty() ? nullptr : &recognition.runnersUp.front();
  const std::string harmless = "This does not affect the conversion.";
  if (best.isNone()) {
    if (second && second->confidence >= nearMissFrom)
      notes.push_back({"W200", placeOf(*second),
                       "the kernel matches no known pattern well; the closest is " + second->archetype +
                           ", with a confidence of " + percent(second->confidence),
                       harmless});
    return;
  }
  if (best.confidence < sureFrom)
    notes.push_back({"W200", placeOf(best),
                     "the kernel looks like the " + best.archetype + " pattern, but the confidence is only " +
                         percent(best.confidence),
                     harmless});
  if (const Evidence& worst = *std::ranges::min_element(best.evidence, {}, &Evidence::weight);
      worst.weight <= conflictFrom)
    notes.push_back(
        {"W201", worst.range,
         "this line is evidence against the " + best.archetype + " pattern, which otherwise matches the kernel best",
         worst.text});
  if (second && second->confidence >= nearMissFrom && best.confidence - second->confidence <= closeWithin)
    notes.push_back({"W202", placeOf(*second),
                     best.archetype + " (" + percent(best.confidence) + ") and " + second->archetype + " (" +
                         percent(second->confidence) + ") match this kernel about equally well",
                     harmless});
  if (!best.alsoVariants.empty()) {
    std::string names = best.variant;
    for (const std::string& other : best.alsoVariants) names += " or " + other;
    notes.push_back(
        {"W203", placeOf(best), "the variant of this kernel's pattern could be " + names,
         "These variants differ only in what the arrays mean to the caller. This does not affect the conversion."});
  }
}

/// A matrix multiply of 16-bit floats that uses scalar arithmetic.
const Op* narrowProduct(const Traits& traits) {
  if (traits.firstOp(Opcode::WarpMma)) return nullptr;
  const auto isNarrow = [&](const Elements& factor) {
    if (factor.global.empty()) return false;
    const ScalarType type = traits.flow.kernel().buffers[factor.global.front()->op->target].element;
    return type == ScalarType::F16 || type == ScalarType::BF16;
  };
  for (const Product& product : traits.products)
    if (product.hasTwoFreeIndices && std::ranges::all_of(product.factors, isNarrow)) return product.sum->op;
  return nullptr;
}

void addAdvice(const Match& best, const Traits& traits, std::vector<Diagnostic>& notes) {
  if (const Op* product = narrowProduct(traits))
    notes.push_back({"I600", userRange(product->origins),
                     "this matrix multiply on 16-bit floats could run on tensor cores",
                     "Use the WMMA API in CUDA, or ct.mma in cuTile."});
  if (const Evidence* update = findEvidence(best, "data_picks_bin"); update && !findEvidence(best, "private_bins"))
    notes.push_back({"I600", update->range, "all blocks contend for the same histogram bins in global memory",
                     "If the bins fit in shared memory, build a histogram there for each block, and add it to the "
                     "global one at the end."});
  if (const Evidence* update = findEvidence(best, "atomic_fold"))
    notes.push_back({"I600", update->range,
                     "every thread updates the same address with an atomic, so the updates are serialised",
                     "Reduce within the block first, and let one thread per block do the atomic."});
  for (const Upgrade& upgrade : upgrades)
    if (const Evidence* at = findEvidence(best, upgrade.evidence);
        at && upgrade.variant == best.variant && !findEvidence(best, "warp_fold"))
      notes.push_back({"I601", at->range,
                       "this kernel is the " + best.variant + " variant of its pattern, and the " +
                           std::string(upgrade.better) + " variant is usually faster",
                       std::string(upgrade.how)});
}

} // namespace

std::vector<Diagnostic> adviseOn(const Recognition& recognition, const Traits& traits) {
  std::vector<Diagnostic> notes;
  addWarnings(recognition, notes);
  if (recognition.best.confidence >= sureFrom) addAdvice(recognition.best, traits, notes);
  return notes;
}

} // namespace tilescope::patterns
