#include "core/patterns/matchers.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

class SparseMatcher {
public:
  explicit SparseMatcher(const Traits& traits) : traits_(traits), flow_(traits.flow), indexing_(traits.indexing) {}

  Match run() {
    for (const Product& product : traits_.products)
      if (weighSampled(product) || weighRows(product)) return match_;
    for (const Output& output : traits_.outputs)
      if (weighScattered(output)) break;
    return match_;
  }

private:
  const Access* gatherIn(const Elements& factor) const {
    const auto found = std::ranges::find_if(factor.global, [&](const Access* load) {
      return load->space != MemorySpace::Texture &&
             std::ranges::any_of(traits_.indexOf(*load).atoms(), [&](ValueId atom) {
               return isStoredIndex(atom) && !flow_.counter(atom) && isEntry(atom, *load);
             });
    });
    return found == factor.global.end() ? nullptr : *found;
  }

  bool isStoredIndex(ValueId atom) const {
    return !flow_.loadsAmong(flow_.copies(atom, [](const Op& op) { return isShuffle(op.code); })).empty();
  }

  /// Whether the atom is read for each entry, as a column is, and not once for a whole loop, as a row's start is.
  bool isEntry(ValueId atom, const Access& load) const {
    return load.loops.empty() || !indexing_.countersIn(indexing_.of(atom)).empty() || traits_.picksRow(load);
  }

  bool isPickedOncePerSum(const Access& load, const Accumulation& sum) const {
    return traits_.picksRow(load) && std::ranges::none_of(traits_.dataStrides(load), [&](const auto& picked) {
             return indexing_.movesWith(indexing_.of(picked.first), sum.loops.back());
           });
  }

  /// `b[k * n + column]`, in a sum over `k` none of whose addresses is read on each iteration.
  bool walksPickedColumn(const Access& load, const Product& product) const {
    const Op* loop = product.sum->loops.back();
    const auto gathers = [&](const Access* factor) { return indexing_.isGather(*factor); };
    return traits_.isIndirect(load) && !indexing_.stridePerIteration(traits_.indexOf(load), loop).asConstant() &&
           std::ranges::none_of(product.sum->loads, gathers) && !indexing_.usesData(extentOf(loop));
  }

  Polynomial extentOf(const Op* loop) const {
    const auto span = indexing_.spanOf(loop);
    return span ? span->extent() : number(0);
  }

  /// A dense dot product for each entry of the sparse matrix.
  bool weighSampled(const Product& product) {
    const auto isRow = [&](const Elements& factor) {
      return std::ranges::any_of(factor.global, [&](const Access* load) {
        return isPickedOncePerSum(*load, *product.sum) || walksPickedColumn(*load, product);
      });
    };
    const auto isColumn = [&](const Elements& factor) {
      return !factor.global.empty() && traits_.isIndirect(*factor.global.front());
    };
    const auto& [left, right] = product.factors;
    if (!isRow(left) && !isRow(right)) return false;
    const bool picksBoth = isColumn(left) && isColumn(right);
    if (!picksBoth && !traits_.isInRaggedLoop(*(isRow(left) ? left : right).global.front())) return false;
    match_.variant = "sddmm";
    weigh(match_, product.sum->op, "dense_dot", 0.35, "A loop takes the dot product of two dense rows.");
    return weigh(match_, left.nearest.front()->op, "sampled_rows", 0.55,
                 "The nonzeros of a sparse matrix select those rows.");
  }

  bool weighRows(const Product& product) {
    const auto& [left, right] = product.factors;
    const Access* dense = gatherIn(left) ? gatherIn(left) : gatherIn(right);
    if (!dense || isPickedOncePerSum(*dense, *product.sum)) return false;
    weigh(match_, product.sum->op, "multiply_accumulate", 0.25, "A loop sums the products of two loaded elements.");
    weigh(match_, dense->op, "column_index", 0.45,
          "One operand is read at a column index that is stored alongside the other operand.");
    const bool isRagged = traits_.isInRaggedLoop(*dense);
    if (isRagged)
      weigh(match_, dense->loops.back(), "row_bounds", 0.2,
            "The loop bounds are loaded from memory, like CSR row pointers.");
    else
      weigh(match_, product.sum->loops.back(), "padded_rows", 0.1,
            "Every row has the same number of entries, as in the ELL format.");
    match_.variant = isRagged ? "spmv_csr" : "spmv_ell";
    if (traits_.picksRow(*dense)) {
      weigh(match_, dense->op, "dense_rows", 0.05, "The index selects a whole row of a dense matrix.");
      match_.variant = "spmm_csr";
    } else if (isRagged && !traits_.exchanges.empty()) {
      weigh(match_, traits_.exchanges.front().op, "shared_row", 0.05,
            "Several threads work on one row and combine their partial sums.");
      match_.variant = "spmv_csr_warp";
    }
    return true;
  }

  bool weighScattered(const Output& output) {
    if (output.op()->code != Opcode::Atomic || !traits_.isIndirect(*output.access)) return false;
    for (const Op* multiply : multipliesIn(flow_, output.access->written().front())) {
      const Elements left = elementsOf(flow_, multiply->operands[0]);
      const Elements right = elementsOf(flow_, multiply->operands[1]);
      const Access* dense = gatherIn(left) ? gatherIn(left) : gatherIn(right);
      if (left.global.empty() || right.global.empty() || (!dense && !traits_.isInRaggedLoop(*output.access))) continue;
      match_.variant = dense && traits_.picksRow(*dense) ? "spmm_csr" : "spmv_coo";
      weigh(match_, output.op(), "row_index", 0.6,
            "A product of two elements is added to the row that a loaded index selects.");
      if (dense) weigh(match_, dense->op, "column_index", 0.3, "One operand is also read at a loaded index.");
      return true;
    }
    return false;
  }

  const Traits& traits_;
  const Flow& flow_;
  const Indexing& indexing_;
  Match match_{"sparse"};
};

} // namespace

Match matchSparse(const Traits& traits) { return SparseMatcher(traits).run(); }

} // namespace tilescope::patterns
