#include "core/patterns/matchers.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

constexpr size_t minRegisterBlock = 4;

bool sharesDepth(const Traits& traits, const Product& product) {
  return std::ranges::any_of(product.sum->loops, [&](const Op* loop) {
    return std::ranges::all_of(product.factors, [&](const Elements& factor) {
      const auto moves = [&](const Access* load) { return traits.indexing.movesWith(traits.indexOf(*load), loop); };
      return std::ranges::any_of(factor.nearest, moves) || std::ranges::any_of(factor.global, moves);
    });
  });
}

/// Whether a thread keeps several results, in an array or in variables. An unrolled sum into one is not several.
bool keepsSeveralSums(const Traits& traits, const Product& product) {
  const auto isOwnSum = [&](const Product& other) {
    return std::ranges::any_of(other.sum->op->operands, [&](ValueId operand) {
      return traits.flow.copies(operand).contains(other.sum->result);
    });
  };
  return (product.sum->cell && product.sum->cell->isLocal()) ||
         static_cast<size_t>(std::ranges::count_if(traits.products, isOwnSum)) >= minRegisterBlock;
}

void weighProduct(Match& match, const Traits& traits) {
  const Product& product = *std::ranges::max_element(traits.products, {}, &Product::hasTwoFreeIndices);
  const Op* at = product.sum->op;
  const Op* secondFactor = product.factors[1].nearest.front()->op;

  weigh(match, at, "multiply_accumulate", 0.35,
        "A loop multiplies pairs of loaded elements and accumulates the products.");
  if (sharesDepth(traits, product))
    weigh(match, product.factors[0].nearest.front()->op, "shared_depth", 0.2,
          "Both operands are indexed by the same loop counter (the K dimension).");
  if (product.hasTwoFreeIndices)
    weigh(match, secondFactor, "row_and_column", 0.35,
          "One operand is indexed by the output row and the other by the output column.");
  else if (!traits.proofs.contraction)
    weigh(match, at, "one_free_index", -0.3,
          "The operands are not indexed by a separate row and column, so this looks like a dot product.");

  if (std::ranges::any_of(product.factors, &Elements::isStaged)) {
    match.variant = "tiled_gemm";
    weigh(match, secondFactor, "staged_tiles", 0.05, "Tiles of the operands are staged in shared memory.");
  }
  if (keepsSeveralSums(traits, product)) {
    match.variant = "register_blocked";
    weigh(match, at, "register_block", 0.05, "Each thread accumulates a block of outputs in registers.");
  }
  const auto doesMore = [&](const Output& output) {
    return output.appliesReductionBack() || output.history.has(Mark::RootOfSum) || output.history.has(Mark::Compared);
  };
  const auto isPlain = [&](const Output& output) { return output.history.has(Mark::Dot) && !doesMore(output); };
  if (!traits.firstOutput(isPlain) && !traits.outputs.empty())
    weigh(match, traits.outputs.front().op(), "product_not_stored", -0.55,
          "The sums are not stored, but are an intermediate step of another computation.");
  else
    weigh(match, traits.firstOutput(doesMore), "other_work", -0.25, "Other outputs need more than a matrix multiply.");
}

} // namespace

Match matchGemm(const Traits& traits) {
  Match match{"gemm", "naive_gemm"};
  if (weigh(match, traits.firstOp(Opcode::WarpMma), "warp_product", 0.95,
            "A warp multiplies matrix fragments on tensor cores."))
    match.variant = "tensor_core";
  else if (!traits.products.empty())
    weighProduct(match, traits);
  if (!match.evidence.empty())
    weigh(match, traits.firstMarked(Mark::SumOfExp), "summed_exponentials", -0.45,
          "Exponentials are summed, as in a softmax.");
  return match;
}

} // namespace tilescope::patterns
