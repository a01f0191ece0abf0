#include "core/patterns/folds.h"
#include "core/patterns/matchers.h"

#include <algorithm>
#include <utility>

namespace tilescope::patterns {
namespace {

using namespace simt;

constexpr size_t minRegisterBlock = 4;

bool sharesDepth(const Traits& traits, const Product& product) {
  return std::ranges::any_of(product.factors[0]->loops, [&](const Op* loop) {
    return std::ranges::all_of(
        product.factors, [&](const Access* factor) { return movesWith(traits.flow, traits.indexing, *factor, loop); });
  });
}

/// Whether a thread keeps several results, in an array or in variables. An unrolled sum into one is not several.
bool keepsSeveralSums(const Traits& traits, const Product& product) {
  const auto isOwnSum = [&](const Product& other) {
    return std::ranges::any_of(other.sum.op->operands,
                               [&](ValueId operand) { return traits.flow.copies(operand).contains(other.sum.result); });
  };
  return product.sum.isInArray ||
         std::cmp_greater_equal(std::ranges::count_if(traits.products, isOwnSum), minRegisterBlock);
}

const Op* indirectFactor(const Traits& traits, const Product& product) {
  for (const Access* load : product.globals)
    if (traits.indexing.usesData(traits.indexing.of(*load))) return load->op;
  return nullptr;
}

} // namespace

Match matchGemm(const Traits& traits) {
  Match match{"gemm", "naive_gemm"};
  if (traits.products.empty()) return match;
  const Product& product = *std::ranges::max_element(traits.products, {}, &Product::hasTwoFreeIndices);
  const Op* at = product.sum.op;

  weigh(match, at, "multiply_accumulate", 0.35, "A loop sums the products of two loaded elements.");
  if (sharesDepth(traits, product))
    weigh(match, product.factors[0]->op, "shared_depth", 0.2, "Both factors advance with the same loop counter.");
  if (product.hasTwoFreeIndices)
    weigh(match, product.globals[1]->op, "row_and_column", 0.35,
          "One factor is chosen by the result's row and the other by its column.");
  else
    weigh(match, at, "one_free_index", -0.3, "The factors do not span a row and a column, as in a dot product.");

  if (product.factors[0]->isShared() || product.factors[1]->isShared()) {
    match.variant = "tiled_gemm";
    weigh(match, product.globals[product.factors[0]->isShared() ? 0 : 1]->op, "staged_tiles", 0.05,
          "Tiles of the factors are staged in shared memory.");
  }
  if (keepsSeveralSums(traits, product)) {
    match.variant = "register_blocked";
    weigh(match, at, "register_block", 0.05, "Each thread keeps a block of results in registers.");
  }

  weigh(match, indirectFactor(traits, product), "indirect_access", -0.6,
        "A factor's address is read from memory, as in a sparse product.");
  weigh(match, traits.slidingWindow(), "sliding_window", -0.6, "The loop slides over a window, as in a convolution.");
  weigh(match, traits.summedExponential(), "softmax_weights", -0.6,
        "Exponentials of the sums are summed again, as in attention.");
  return match;
}

} // namespace tilescope::patterns
