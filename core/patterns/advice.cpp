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
            "Stage tiles of both factors in shared memory, so that a block reads each element once."},
    Upgrade{"tiled_gemm", "multiply_accumulate", "register_blocked",
            "Let each thread compute a block of results, so that one shared load feeds several products."},
    Upgrade{"tree_reduction", "stride_halving", "warp_shuffle",
            "Fold within each warp by shuffles; the block then needs one barrier."},
    Upgrade{"tree_reduction", "stride_doubling", "warp_shuffle",
            "Fold within each warp by shuffles; the block then needs one barrier."},
    Upgrade{"spmv_csr", "row_bounds", "spmv_csr_warp",
            "If rows have a dozen entries or more, give each a warp, so that its loads coalesce."},
    Upgrade{"multi_head_attention", "softmax_of_scores", "flash_attention_v2",
            "Keep a running maximum and sum, so that the scores are never stored or computed twice."},
    Upgrade{"flash_attention", "output_in_memory", "flash_attention_v2",
            "Give each block a tile of queries, and keep its output in registers until the end."},
    Upgrade{"bitonic_sort", "compare_exchange", "bitonic_sort_shared",
            "Do all steps whose distance fits a block in one launch, in shared memory."},
};

std::string percent(double confidence) { return std::to_string(std::lround(confidence * 100)) + "%"; }
SourceRange placeOf(const Match& match) { return match.evidence.front().range; }

void addDoubts(const Recognition& recognition, std::vector<Diagnostic>& notes) {
  const Match& best = recognition.best;
  const Match* second = recognition.runnersUp.empty() ? nullptr : &recognition.runnersUp.front();
  const std::string harmless = "The conversion does not depend on the pattern.";
  if (best.isNone()) {
    if (second && second->confidence >= nearMissFrom)
      notes.push_back(
          {"W200", placeOf(*second),
           "no pattern fits well; the nearest is " + second->archetype + ", at " + percent(second->confidence),
           harmless});
    return;
  }
  if (best.confidence < sureFrom)
    notes.push_back({"W200", placeOf(best),
                     "the confidence in " + best.archetype + " is only " + percent(best.confidence), harmless});
  if (const Evidence& worst = *std::ranges::min_element(best.evidence, {}, &Evidence::weight);
      worst.weight <= conflictFrom)
    notes.push_back(
        {"W201", worst.range, "this line speaks against " + best.archetype + ", which fits best", worst.text});
  if (second && second->confidence >= nearMissFrom && best.confidence - second->confidence <= closeWithin)
    notes.push_back({"W202", placeOf(*second),
                     best.archetype + " (" + percent(best.confidence) + ") and " + second->archetype + " (" +
                         percent(second->confidence) + ") fit about as well",
                     harmless});
  if (!best.alsoVariants.empty()) {
    std::string names = best.variant;
    for (const std::string& other : best.alsoVariants) names += " or " + other;
    notes.push_back({"W203", placeOf(best), "the variant may be " + names,
                     "They differ in what the arrays mean to the caller, which the kernel does not show."});
  }
}

/// A matrix product of 16-bit floats that is done a number at a time.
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
    notes.push_back({"I600", userRange(product->origins), "this product of 16-bit floats could run on tensor cores",
                     "Use WMMA fragments, or ct.mma on tiles."});
  if (const Evidence* update = findEvidence(best, "data_picks_bin"); update && !findEvidence(best, "private_bins"))
    notes.push_back({"I600", update->range, "all blocks contend for the same bins in global memory",
                     "If the bins fit, count in shared memory and add each block's counts at the end."});
  if (const Evidence* update = findEvidence(best, "atomic_fold"))
    notes.push_back({"I600", update->range, "every thread updates one address with an atomic",
                     "Fold within the block first, and let one thread do the atomic."});
  for (const Upgrade& upgrade : upgrades)
    if (const Evidence* at = findEvidence(best, upgrade.evidence);
        at && upgrade.variant == best.variant && !findEvidence(best, "warp_fold"))
      notes.push_back({"I601", at->range, std::string(upgrade.better) + " is usually faster than " + best.variant,
                       std::string(upgrade.how)});
}

} // namespace

std::vector<Diagnostic> adviseOn(const Recognition& recognition, const Traits& traits) {
  std::vector<Diagnostic> notes;
  addDoubts(recognition, notes);
  if (recognition.best.confidence >= sureFrom) addAdvice(recognition.best, traits, notes);
  return notes;
}

} // namespace tilescope::patterns
