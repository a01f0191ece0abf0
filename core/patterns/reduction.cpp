#include "core/patterns/folds.h"
#include "core/patterns/matchers.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

class ReductionMatcher {
public:
  explicit ReductionMatcher(const Traits& traits)
      : traits_(traits), flow_(traits.flow), indexing_(traits.indexing), folded_(traits.folded()) {}

  Match run() {
    weighFolds();
    weighResults();
    if (match_.evidence.empty()) return match_;
    chooseVariant();
    weighObjections();
    return match_;
  }

private:
  const Exchange* firstExchange(bool byShuffle) const {
    const auto found = std::ranges::find_if(
        traits_.exchanges, [&](const Exchange& exchange) { return isShuffle(exchange.op->code) == byShuffle; });
    return found == traits_.exchanges.end() ? nullptr : &*found;
  }

  void weighFolds() {
    tree_ = firstExchange(false);
    shuffle_ = firstExchange(true);
    if (tree_)
      weigh(match_, tree_->op, tree_->doubles ? "stride_doubling" : "stride_halving", 0.45,
            std::string("Threads combine elements at a stride that ") + (tree_->doubles ? "doubles." : "halves."));
    if (shuffle_)
      weigh(match_, shuffle_->op, "warp_fold", tree_ ? 0.05 : 0.45,
            "The lanes of a warp combine their values by shuffles.");
    if (!traits_.accumulations.empty())
      weigh(match_, traits_.accumulations.front().op, "serial_fold", traits_.exchanges.empty() ? 0.35 : 0.05,
            "A loop folds loaded elements into one running value.");
  }

  /// Whether the output is written for each element that went into the fold, and not once for the fold.
  bool isPerElement(const Access& output, const ValueSet& sources) const {
    if (!traits_.exchanges.empty()) return !indexing_.isByLeader(output) && indexing_.variesByLane(output);
    return std::ranges::any_of(traits_.accumulations, [&](const Accumulation& sum) {
      if (!sources.contains(sum.result)) return false;
      const Access& term = *sum.loads.front();
      const auto sweepsAgain = [&](const Op* loop) {
        return movesWith(flow_, indexing_, output, loop) && (loop == term.loops.back() || !term.isIn(loop));
      };
      const auto readsAgain = [&](const Access* load) {
        return load->op->target == term.op->target && !load->isIn(term.loops.back()) &&
               indexing_.of(*load) == indexing_.of(output);
      };
      return (!sum.isInArray && std::ranges::any_of(output.loops, sweepsAgain)) ||
             std::ranges::any_of(flow_.loadsAmong(sources), readsAgain);
    });
  }

  void weighResults() {
    const Op* single = nullptr;
    for (const Access* output : traits_.outputs) {
      const auto isTreeArray = [&](const Access* access) { return tree_ && access->op->target == tree_->op->target; };
      if (isTreeArray(output) && !output->loops.empty()) continue; // A step of a tree in global memory.
      const ValueSet sources = flow_.sources(output->written(), folded_);
      const bool isFolded = std::ranges::any_of(flow_.loadsAmong(sources), isTreeArray) ||
                            std::ranges::any_of(sources, [&](ValueId value) { return folded_.contains(value); });
      const bool isCommon =
          isAtomic(output->op->code) && !indexing_.usesData(indexing_.of(*output)) && !indexing_.variesByLane(*output);
      if (isCommon && !atomic_ && (isFolded || flow_.isData(output->written().back()))) atomic_ = output->op;
      if (isFolded && isPerElement(*output, sources))
        perElement_ = output->op;
      else if (isFolded && !single)
        single = output->op;
    }
    if (folded_.empty())
      weigh(match_, atomic_, "atomic_fold", 0.7, "Threads fold their elements into one address with an atomic.");
    else if (traits_.exchanges.empty() && !atomic_)
      weigh(match_, single, "one_result", 0.3, "A thread writes one result for all the elements that it read.");
    else
      weigh(match_, single, "one_result", 0.4, "A group of threads writes one result for all its elements.");
  }

  /// A load whose block or thread starts at a row of its own, of a length that is an argument or is read from memory.
  const Op* rowLoad() const {
    for (const Accumulation& sum : traits_.accumulations)
      for (const Access* load : sum.loads)
        if (load->isGlobal() && indexing_.usesData(indexing_.atStart(indexing_.of(*load)))) return load->op;
    return traits_.firstAccess([&](const Access& load) {
      if (!load.isLoad() || !load.isGlobal()) return false;
      return std::ranges::any_of(indexing_.atStart(indexing_.of(load)).terms(), [&](const auto& term) {
        const auto isArgument = [&](ValueId atom) { return flow_.definition(atom).code == Opcode::Param; };
        const auto isCoordinate = [&](ValueId atom) { return !flow_.isUniform(atom); };
        return std::ranges::any_of(term.first, isArgument) && std::ranges::any_of(term.first, isCoordinate);
      });
    });
  }

  bool stridesOverGrid() const {
    return traits_.firstAccess([&](const Access& load) {
      return !load.loops.empty() &&
             std::ranges::any_of(indexing_.stridePerTrip(indexing_.of(load), load.loops.back()).atoms(),
                                 [&](ValueId atom) { return flow_.definition(atom).code == Opcode::GridDim; });
    });
  }

  void chooseVariant() {
    const Op* fence = traits_.firstOp([](const Op& op) { return op.code == Opcode::Fence; });
    const bool isSerial = traits_.exchanges.empty();
    if (weigh(match_, fence, "last_block", 0.05, "After a fence, one block combines the results of the others.") ||
        (atomic_ && (isSerial || (!shuffle_ && stridesOverGrid())))) {
      match_.variant = "multi_block";
    } else if ((!atomic_ &&
                weigh(match_, rowLoad(), "own_segment", 0.05, "Each row or segment is folded by itself.")) ||
               isSerial) {
      match_.variant = "segmented";
    } else {
      match_.variant = tree_ ? "tree_reduction" : "warp_shuffle";
    }
    if (!folded_.empty() && !fence)
      weigh(match_, atomic_, "atomic_combine", 0.05, "An atomic combines the partial results across blocks.");
  }

  void weighObjections() {
    weigh(match_, perElement_, "result_per_element", -0.6,
          "The folded value goes into a result for every element, as in a scan or a normalisation.");
    const auto back = std::ranges::find_if(traits_.exchanges, &Exchange::looksBack);
    if (back != traits_.exchanges.end())
      weigh(match_, back->op, "looks_back", -0.3, "Threads take from lower threads, as in a scan.");
    const auto product = std::ranges::find_if(traits_.products, &Product::hasTwoFreeIndices);
    if (product != traits_.products.end())
      weigh(match_, product->sum.op, "matrix_product", -0.5, "The terms are products of a row and a column.");
    weigh(match_, traits_.slidingWindow(), "sliding_window", -0.5,
          "The loop covers a window, as in a stencil, a convolution or pooling.");
    weigh(match_, traits_.summedExponential(), "softmax_sum", -0.3,
          "Exponentials are summed relative to an earlier fold, as in a softmax.");
    const auto gathers = [&](const Access& access) {
      return access.isGlobal() && access.isLoad() && indexing_.isGather(access);
    };
    weigh(match_, traits_.firstAccess(gathers), "indirect_access", -0.6,
          "Addresses are read from memory, as in a sparse product.");
    const auto scatters = [&](const Access& access) {
      return !access.isLoad() && indexing_.usesData(indexing_.of(access));
    };
    weigh(match_, traits_.firstAccess(scatters), "data_picks_address", -0.6,
          "The data decides where a result goes, as in a histogram.");
    for (const Accumulation& sum : traits_.accumulations) {
      const auto isCommon = [&](const Access* load) {
        return load->isShared() || std::ranges::all_of(indexing_.atStart(indexing_.of(*load)).atoms(),
                                                       [&](ValueId atom) { return flow_.isUniform(atom); });
      };
      const auto isPerThread = [&](const Access* output) {
        return indexing_.variesByLane(*output) && !indexing_.isByLeader(*output);
      };
      if (std::ranges::all_of(sum.loads, isCommon) && std::ranges::any_of(traits_.outputs, isPerThread)) {
        weigh(match_, sum.op, "same_elements", -0.3, "Threads sweep the same elements, each for a result of its own.");
        break;
      }
    }
  }

  const Traits& traits_;
  const Flow& flow_;
  const Indexing& indexing_;
  const ValueSet folded_;
  Match match_{"reduction"};
  const Exchange* tree_ = nullptr;
  const Exchange* shuffle_ = nullptr;
  const Op* atomic_ = nullptr; ///< On an address that many threads share.
  const Op* perElement_ = nullptr;
};

} // namespace

Match matchReduction(const Traits& traits) { return ReductionMatcher(traits).run(); }

} // namespace tilescope::patterns
