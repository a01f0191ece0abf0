#include "core/patterns/matchers.h"

#include "core/simt/views.h"
#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

class ReductionMatcher {
public:
  explicit ReductionMatcher(const Traits& traits) : traits_(traits), flow_(traits.flow), indexing_(traits.indexing) {}

  Match run() {
    weighReductions();
    weighResults();
    if (match_.evidence.empty()) return match_;
    chooseVariant();
    weighObjections();
    return match_;
  }

private:
  void weighReductions() {
    tree_ = traits_.firstExchange([](const Exchange& exchange) { return !isShuffle(exchange.op->code); });
    shuffle_ = traits_.firstExchange([](const Exchange& exchange) { return isShuffle(exchange.op->code); });
    if (tree_)
      weigh(match_, tree_->op, tree_->doubles ? "stride_doubling" : "stride_halving", 0.45,
            std::string("Threads combine elements at a stride that ") + (tree_->doubles ? "doubles." : "halves."));
    if (shuffle_)
      weigh(match_, shuffle_->op, "warp_fold", tree_ ? 0.05 : 0.45,
            "The threads of a warp combine their values with shuffles.");
    if (!traits_.accumulations.empty())
      weigh(match_, traits_.accumulations.front().op, "serial_fold", traits_.exchanges.empty() ? 0.35 : 0.05,
            "A loop reduces loaded elements into one accumulator.");
  }

  /// Whether many threads, or many iterations, update one address.
  bool isCommonUpdate(const Access& access) const {
    if (!isAtomic(access.op->code) || access.isLocal() || traits_.isIndirect(access)) return false;
    const History& history = traits_.lineage.of(access.op->operands.back());
    if (history.direct == 0 && history.reduced == 0)
      return !traits_.exchanges.empty() && !indexing_.variesByLane(access);
    const ValueSet own = indexing_.coordinatesOf(access);
    const auto hasMoreCoordinates = [&](const Access* load) {
      const ValueSet theirs = indexing_.coordinatesOf(*load);
      return theirs.size() > own.size() && std::ranges::includes(theirs, own);
    };
    return !indexing_.variesByLane(access) || history.reduced != 0 ||
           std::ranges::any_of(traits_.loadsUnder(access.written()), hasMoreCoordinates);
  }

  /// `a[i] += a[i + stride]`, with a launch for each stride.
  const Op* levelOfTree() const {
    return traits_.firstOutput([&](const Output& output) {
      if (output.operands.size() != 2 ||
          combiningOf(flow_.definition(writtenValues(*output.op()).front()).code) == Combining::Other)
        return false;
      const Polynomial distance = indexing_.of(*output.operands[1]) - indexing_.of(*output.operands[0]);
      const auto isInPlace = [&](const Access* load) { return load->op->target == output.op()->target; };
      return std::ranges::all_of(output.operands, isInPlace) && !distance.asConstant() && indexing_.isFixed(distance);
    });
  }

  void weighResults() {
    const Op* common = traits_.firstAccess([&](const Access& access) { return isCommonUpdate(access); });
    atomic_ = traits_.firstOutput([&](const Output& output) { return isCommonUpdate(*output.access); });
    const Op* single = traits_.firstOutput([&](const Output& output) {
      return (output.history.has(Mark::Combined) || (tree_ && indexing_.isByLeader(*output.access))) &&
             !output.appliesReductionBack();
    });
    if (match_.evidence.empty()) {
      const auto takesSlot = [&](const Output& output) { return traits_.isIndirect(*output.access); };
      if (!traits_.firstOutput(takesSlot))
        weigh(match_, common, "atomic_fold", 0.7, "Threads reduce their elements into one address with an atomic.");
      isLevel_ = !common && weigh(match_, levelOfTree(), "tree_level", 0.85,
                                  "Pairs of elements are combined in place, at a stride given by a kernel argument.");
    } else if (traits_.exchanges.empty() && !atomic_) {
      weigh(match_, single, "one_result", 0.35, "Each thread writes one result for all the elements that it reads.");
    } else {
      weigh(match_, single, "one_result", 0.4, "A group of threads writes one result for all its elements.");
    }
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
             std::ranges::any_of(indexing_.stridePerIteration(indexing_.of(load), load.loops.back()).atoms(),
                                 [&](ValueId atom) { return flow_.definition(atom).code == Opcode::GridDim; });
    });
  }

  /// A reduction across threads is added to an element that a loaded key selects.
  const Op* keyedResult() const {
    return traits_.firstOutput([&](const Output& output) {
      return !traits_.exchanges.empty() && !output.isStore() && traits_.isIndirect(*output.access) &&
             output.history.has(Mark::Combined) && !traits_.picksRow(*output.access);
    });
  }

  void chooseVariant() {
    const Op* fence = traits_.firstOp(Opcode::Fence);
    const bool isSerial = traits_.exchanges.empty();
    if (weigh(match_, fence, "last_block", 0.05,
              "After a memory fence, one block combines the partial results of the others.") ||
        isLevel_ || (atomic_ && (isSerial || stridesOverGrid()))) {
      match_.variant = "multi_block";
    } else if ((!atomic_ &&
                weigh(match_, rowLoad(), "own_segment", 0.05, "Each row or segment is reduced separately.")) ||
               weigh(match_, keyedResult(), "own_segment", 0.05,
                     "A loaded key selects the segment that each sum belongs to.") ||
               isSerial) {
      match_.variant = "segmented";
    } else {
      match_.variant = tree_ ? "tree_reduction" : "warp_shuffle";
    }
    if (!findEvidence(match_, "atomic_fold") && !fence)
      weigh(match_, atomic_, "atomic_combine", 0.05, "An atomic combines the partial results across blocks.");
  }

  void weighObjections() {
    weigh(match_, traits_.firstOutput(&Output::appliesReductionBack), "result_per_element", -0.4,
          "The reduced value is applied to every element, as in a scan or a normalisation.");
    const auto isPerThread = [&](const Output& output) {
      return indexing_.variesByLane(*output.access) && !indexing_.isByLeader(*output.access);
    };
    if (const Exchange* back = traits_.firstExchange(&Exchange::looksBack); back && traits_.firstOutput(isPerThread))
      weigh(match_, back->op, "looks_back", -0.4,
            "Each thread combines values from lower-numbered threads and writes an output, as in a scan.");
    const auto slides = [](const Sweep& sweep) { return sweep.window.spatial() > 0; };
    if (const auto sweep = std::ranges::find_if(traits_.sweeps, slides); sweep != traits_.sweeps.end())
      weigh(match_, sweep->window.load->op, "sliding_window", -0.3,
            "The loop runs over a sliding window, as in a stencil, a convolution or pooling.");
    const auto gathers = [&](const Access& access) {
      return access.isGlobal() && access.isLoad() && indexing_.isGather(access);
    };
    weigh(match_, traits_.firstAccess(gathers), "indirect_access", -0.3,
          "Indices are loaded from memory, as in a sparse matrix-vector multiply.");
    if (!keyedResult())
      weigh(match_, traits_.firstOutput([&](const Output& output) { return traits_.isIndirect(*output.access); }),
            "data_picks_address", -0.45, "The output index depends on the data, as in a histogram.");
    for (const Accumulation& sum : traits_.accumulations) {
      const auto isCommon = [&](const Access* load) { return indexing_.coordinatesOf(*load).empty(); };
      if (traits_.exchanges.empty() && std::ranges::all_of(sum.loads, isCommon) &&
          std::ranges::any_of(traits_.outputs, isPerThread)) {
        weigh(match_, sum.op, "same_elements", -0.3,
              "All threads read the same elements, and each computes its own output.");
        break;
      }
    }
  }

  const Traits& traits_;
  const Flow& flow_;
  const Indexing& indexing_;
  Match match_{"reduction"};
  const Exchange* tree_ = nullptr;
  const Exchange* shuffle_ = nullptr;
  const Op* atomic_ = nullptr; ///< On an address that many threads share.
  bool isLevel_ = false;
};

} // namespace

Match matchReduction(const Traits& traits) { return ReductionMatcher(traits).run(); }

} // namespace tilescope::patterns
