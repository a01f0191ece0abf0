#include "core/patterns/matchers.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

class NormalizationMatcher {
public:
  explicit NormalizationMatcher(const Traits& traits)
      : traits_(traits), flow_(traits.flow), indexing_(traits.indexing), lineage_(traits.lineage) {}

  Match run() {
    const bool isApplied = weigh(match_, traits_.firstOutput(&Output::appliesReductionBack), "statistic_applied", 0.4,
                                 "Elements are reduced to a statistic, which is then applied to each of them.");
    if (!weighSoftmax(isApplied) && !weighMoments(isApplied) && !weighGivenMoments(isApplied) && !weighReducedMoments())
      weighSoftmaxGradient(isApplied);
    return match_;
  }

private:
  bool weighSoftmax(bool isApplied) {
    const Op* quotient = traits_.firstOp([&](const Op& op) {
      const bool divides = op.code == Opcode::FDiv || op.code == Opcode::Log || op.code == Opcode::Log2;
      return divides && traits_.has(op.operands.back(), Mark::SumOfExp);
    });
    if (!quotient) return false;
    match_.variant = "softmax";
    const bool dividesTerms = quotient->code == Opcode::FDiv && traits_.has(quotient->operands[0], Mark::Exponential);
    weigh(match_, quotient, "sum_of_exponentials",
          isApplied      ? 0.5
          : dividesTerms ? 0.7
                         : 0.4,
          "The kernel divides by a sum of exponentials, or takes its logarithm.");
    weigh(match_, traits_.firstMarked(Mark::Peaked), "row_maximum", 0.05,
          "A maximum is computed, which keeps the exponentials from overflowing.");
    return true;
  }

  /// `x - mean`
  const Op* centring() const {
    return traits_.firstOp([&](const Op& op) {
      return op.code == Opcode::FSub && lineage_.of(op.operands[0]).direct != 0 &&
             traits_.has(op.operands[1], Mark::Summed);
    });
  }

  bool weighMoments(bool isApplied) {
    if (!isApplied || !traits_.firstOutput([](const Output& output) {
          return output.appliesReductionBack() && output.history.has(Mark::RootOfSum);
        }))
      return false;
    weigh(match_, traits_.firstMarked(Mark::RootOfSum), "root_of_sum", 0.45,
          "The statistic is the square root of a sum, like a standard deviation.");
    if (weigh(match_, centring(), "mean_subtracted", 0.05, "A mean is subtracted."))
      chooseByLayout();
    else
      match_.variant = "rmsnorm";
    return true;
  }

  /// Whether the reduction runs over a dimension outside the one that tells its results apart.
  bool reducesAcrossSamples(const Accumulation& sum) const {
    const Access& load = *sum.loads.front();
    const Polynomial first = indexing_.atStart(traits_.indexOf(load));
    std::vector<Polynomial> steps;
    steps.reserve(sum.loops.size());
    for (const Op* loop : sum.loops) steps.push_back(indexing_.stridePerIteration(traits_.indexOf(load), loop));
    for (const ValueId atom : traits_.indexOf(load).atoms())
      if (indexing_.isQuotient(atom) && indexing_.movesWith(indexing_.of(atom), sum.loops.back()))
        steps.push_back(Indexing::stride(first, atom));
    const Polynomial perBlock = indexing_.strideAlong(first, blockAxis(0));
    const Polynomial perResult = traits_.exchanges.empty() ? indexing_.strideAlong(first, threadAxis(0)) : perBlock;
    return load.isGlobal() && std::ranges::any_of(steps, [&](const Polynomial& step) {
             const auto ratio = ratioOf(step, perResult);
             return ratio && std::ranges::any_of(ratio->atoms(), [&](ValueId atom) {
                      return flow_.definition(atom).code == Opcode::Param;
                    });
           });
  }

  /// The variants share their arithmetic. They differ in what is reduced, and in what indexes the scale and the shift.
  void chooseByLayout() {
    const auto across =
        std::ranges::find_if(traits_.accumulations, [&](const Accumulation& sum) { return reducesAcrossSamples(sum); });
    if (across != traits_.accumulations.end()) {
      weigh(match_, across->op, "across_batch", 0.05, "The statistics are computed per channel, across the batch.");
      match_.variant = "batchnorm";
      return;
    }
    const Output& output = *std::ranges::find_if(traits_.outputs, &Output::appliesReductionBack);
    const auto scale = std::ranges::find_if(output.operands, [&](const Access* load) {
      return load->isGlobal() && (bufferBit(*load) & output.history.reduced) == 0 &&
             !indexing_.isFixed(traits_.indexOf(*load));
    });
    if (scale == output.operands.end()) {
      if ((output.history.direct & ~output.history.reduced) == 0) match_.alsoVariants = {"instancenorm", "groupnorm"};
      return;
    }
    const Polynomial& index = traits_.indexOf(**scale);
    const std::vector<const Op*>& loops = output.access->loops;
    const auto movesScale = [&](const Op* loop) { return indexing_.movesWith(index, loop); };
    const auto isCoarser = [&](ValueId atom) {
      return indexing_.isQuotient(atom) && !loops.empty() && indexing_.movesWith(indexing_.of(atom), loops.back());
    };
    const bool isPerElement = loops.empty() ? indexing_.variesByLane(**scale) : movesScale(loops.back());
    const auto isGroup = [&](ValueId atom) {
      return indexing_.isRemainder(atom) || flow_.definition(atom).code == Opcode::Index;
    };
    const bool hasGroup = std::ranges::any_of(
        indexing_.coordinatesOf(**scale), [&](ValueId atom) { return isGroup(atom) && !flow_.variesByThread(atom); });
    if (std::ranges::any_of(index.atoms(), isCoarser) || (hasGroup && std::ranges::any_of(loops, movesScale))) {
      weigh(match_, (*scale)->op, "scale_per_channel_of_group", 0.05,
            "The scale varies by channel within a group that shares its statistics.");
      match_.variant = "groupnorm";
    } else if (!isPerElement && std::ranges::none_of(loops, movesScale)) {
      weigh(match_, (*scale)->op, "scale_per_plane", 0.05,
            "All elements that share their statistics also share one scale.");
      match_.variant = "instancenorm";
    }
  }

  /// The load behind a statistic that is given: as it is, or under a root and a reciprocal.
  const Access* statisticIn(ValueId value) const {
    const auto adjusts = [&](const Op& op) {
      const bool isScalarStep = (op.code == Opcode::FAdd || op.code == Opcode::FDiv) &&
                                flow_.isData(op.operands[0]) != flow_.isData(op.operands[1]);
      return op.code == Opcode::Sqrt || op.code == Opcode::Rsqrt || isScalarStep;
    };
    const auto loads = flow_.loadsAmong(flow_.copies(value, adjusts));
    return loads.size() == 1 && loads[0]->isGlobal() ? loads[0] : nullptr;
  }

  /// The mean of `(x[i] - mean[c]) * spread[c]`, if the op is that.
  const Access* givenMeanAt(const Op& op) const {
    if (op.code != Opcode::FMul && op.code != Opcode::FDiv) return nullptr;
    for (const int side : {0, 1}) {
      const Access* spread = statisticIn(op.operands[1 - side]);
      if (!spread) continue;
      for (const ValueId value :
           flow_.copies(op.operands[side], [](const Op& inner) { return inner.code == Opcode::FMul; })) {
        const Op& difference = flow_.definition(value);
        if (difference.code != Opcode::FSub || lineage_.of(difference.operands[0]).direct == 0) continue;
        const Access* mean = statisticIn(difference.operands[1]);
        if (!mean || mean->op->target == spread->op->target || traits_.indexOf(*mean) != traits_.indexOf(*spread))
          continue;
        const auto isAlike = [&](const Access* load) { return traits_.indexOf(*load) == traits_.indexOf(*mean); };
        const auto elements = traits_.loadsUnder({difference.operands[0]});
        const auto isCode = [](ScalarType type) { return byteSize(type) == 1 || !isFloat(type); };
        const bool isQuantised = !isFloat(flow_.kernel().buffers[mean->op->target].element) ||
                                 (!elements.empty() && isCode(flow_.kernel().buffers[elements[0]->op->target].element));
        if (!isQuantised && std::ranges::none_of(elements, isAlike)) return mean;
      }
    }
    return nullptr;
  }

  bool weighGivenMoments(bool isApplied) {
    const Op* scaled = traits_.firstOp([&](const Op& op) { return givenMeanAt(op); });
    if (!scaled) return false;
    weigh(match_, scaled, "given_statistics", isApplied ? 0.5 : 0.7,
          isApplied ? "Elements are standardised with a saved mean and standard deviation, as in a backward pass."
                    : "Elements are standardised with a saved mean and standard deviation.");
    const Access& mean = *givenMeanAt(*scaled);
    const auto isChannel = [&](ValueId atom) { return indexing_.isRemainder(atom); };
    const std::vector<ValueId> atoms = traits_.indexOf(mean).atoms();
    if (arraysBeside(mean) > 2 || (atoms.size() == 1 && isChannel(atoms.front()))) {
      weigh(match_, mean.op, "statistics_per_channel", 0.1, "The statistics are indexed by channel.");
      match_.variant = "batchnorm";
    }
    return true;
  }

  /// How many arrays are read at the same index as this one, which counts too.
  size_t arraysBeside(const Access& statistic) const {
    std::set<int> arrays;
    for (const Access& load : flow_.accesses())
      if (load.isLoad() && load.isGlobal() && traits_.indexOf(load) == traits_.indexOf(statistic))
        arrays.insert(load.op->target);
    return arrays.size();
  }

  /// `x * scale + shift`, where `scale = gamma[c] / sqrt(variance[c])` and the shift holds the mean.
  bool weighReducedMoments() {
    const Op* root = traits_.firstOp([&](const Op& op) {
      const Access* variance = op.code == Opcode::Sqrt || op.code == Opcode::Rsqrt ? statisticIn(op.result()) : nullptr;
      return variance && arraysBeside(*variance) > 2 && traits_.firstOutput([&](const Output& output) {
        const auto isElement = [&](const Access* load) {
          return (traits_.indexOf(*load) - traits_.indexOf(*output.access)).asConstant().has_value();
        };
        return !isElement(variance) && (output.history.direct & bufferBit(*variance)) != 0 &&
               std::ranges::any_of(output.operands, isElement);
      });
    });
    if (!traits_.reduced.empty() || !root) return false;
    match_.variant = "batchnorm";
    return weigh(match_, root, "given_statistics", 0.75,
                 "Each element is scaled and shifted using a saved variance and other per-channel values.");
  }

  /// What is divided by a statistic and then narrowed is being quantised.
  bool keepsWideFloats(const Output& output) const {
    const ScalarType stored = flow_.kernel().buffers[output.op()->target].element;
    return output.appliesReductionBack() && isFloat(stored) && byteSize(stored) > 1;
  }

  /// `p * (g - sum(p * g))`, or the sum of `p[j] * ((i == j) - p[i]) * g[j]`.
  void weighSoftmaxGradient(bool isApplied) {
    const Op* gradient = traits_.firstOp([&](const Op& op) {
      if (op.code != Opcode::FMul) return false;
      return std::ranges::any_of(std::array{0, 1}, [&](int side) {
        const Op& difference = flow_.definition(op.operands[side]);
        const Buffers weights = lineage_.of(op.operands[1 - side]).direct;
        if (difference.code != Opcode::FSub || weights == 0) return false;
        const History& taken = lineage_.of(difference.operands[1]);
        if (isApplied)
          return taken.has(Mark::Dot) && (weights & lineage_.of(difference.operands[0]).direct) == 0 &&
                 (taken.reduced & weights) != 0 && (taken.reduced & lineage_.of(difference.operands[0]).direct) != 0;
        const ValueId indicator = difference.operands[0];
        return !flow_.isData(indicator) && !flow_.isUniform(indicator) && (taken.direct & weights) != 0 &&
               !traits_.accumulations.empty();
      });
    });
    if (weigh(match_, gradient, "softmax_gradient", isApplied ? 0.45 : 0.7,
              "A difference is scaled by probabilities, as in the gradient of a softmax."))
      match_.variant = "softmax";
    else if (isApplied && traits_.firstOutput([&](const Output& output) { return keepsWideFloats(output); }))
      weigh(match_, traits_.firstOp([&](const Op& op) {
        return op.code == Opcode::FDiv && lineage_.of(op.operands[1]).reduced != 0 &&
               lineage_.of(op.operands[0]).direct != 0;
      }),
            "divided_by_statistic", 0.15, "Each element is divided by the statistic.");
  }

  const Traits& traits_;
  const Flow& flow_;
  const Indexing& indexing_;
  const Lineage& lineage_;
  Match match_{"normalization", "layernorm"};
};

} // namespace

Match matchNormalization(const Traits& traits) { return NormalizationMatcher(traits).run(); }

} // namespace tilescope::patterns
