#include "core/patterns/matchers.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

/// A product of an exponential of scores and a loaded element.
const Op* weighting(const Traits& traits) {
  return traits.firstOp([&](const Op& op) {
    const auto isWeight = [&](ValueId value) { return traits.has(value, Mark::ExpOfDot); };
    if (op.code == Opcode::WarpMma) return std::ranges::any_of(op.operands, isWeight);
    if (op.code != Opcode::FMul && op.code != Opcode::Fma) return false;
    return std::ranges::any_of(std::array{0, 1}, [&](int side) {
      const History& value = traits.lineage.of(op.operands[1 - side]);
      return isWeight(op.operands[side]) && !value.has(Mark::Exponential) &&
             !elementsOf(traits.flow, op.operands[1 - side]).global.empty();
    });
  });
}

/// `exp(old_max - new_max)`
const Op* rescaling(const Traits& traits) {
  return traits.firstOp([&](const Op& op) {
    if (op.code != Opcode::Exp && op.code != Opcode::Exp2) return false;
    const auto scales = [](const Op& inner) { return inner.code == Opcode::FMul; };
    return std::ranges::any_of(traits.flow.copies(op.operands[0], scales), [&](ValueId value) {
      const Op& difference = traits.flow.definition(value);
      return difference.code == Opcode::FSub && std::ranges::all_of(difference.operands, [&](ValueId operand) {
               return traits.has(operand, Mark::Peaked);
             });
    });
  });
}

/// A comparison of a key's position, which a loop advances, with the query's.
const Op* causalMask(const Traits& traits) {
  return traits.firstOp([&](const Op& op) {
    if (info(op.code).signature != Signature::IntCompare || traits.flow.isData(op.result())) return false;
    return std::ranges::none_of(op.operands, [&](ValueId operand) {
      const auto isSize = [&](ValueId atom) {
        return traits.flow.definition(atom).code == Opcode::Param &&
               Indexing::stride(traits.indexing.of(operand), atom).asConstant();
      };
      const Polynomial& side = traits.indexing.of(operand);
      const auto counters = traits.indexing.countersIn(side);
      const auto isTreeStep = [](const Counter* counter) { return counter->motion != Counter::Motion::Steps; };
      return traits.indexing.isFixed(side) || std::ranges::any_of(counters, isTreeStep) ||
             std::ranges::any_of(side.atoms(), isSize);
    });
  });
}

ValueSet sizesIn(const Traits& traits, const Access& load) {
  ValueSet sizes;
  for (const ValueId atom : traits.indexing.atStart(traits.indexOf(load)).atoms())
    if (traits.flow.definition(atom).code == Opcode::Param) sizes.insert(atom);
  return sizes;
}

/// `query < count`: an argument bounds a coordinate that the result has and the values have not.
bool boundsQueries(const Traits& traits, const Access& values, const std::function<bool(ValueId)>& isOtherSize) {
  const ValueSet ofOutput = traits.indexing.coordinatesOf(*traits.outputs.back().access);
  const ValueSet ofValues = traits.indexing.coordinatesOf(values);
  const auto isOfQuery = [&](ValueId atom) {
    return traits.flow.isUniform(atom) || (ofOutput.contains(atom) && !ofValues.contains(atom));
  };
  return traits.firstOp([&](const Op& op) {
    return info(op.code).signature == Signature::IntCompare && !traits.flow.isUniform(op.operands[0]) &&
           traits.flow.definition(op.operands[1]).code == Opcode::Param && isOtherSize(op.operands[1]) &&
           std::ranges::all_of(traits.indexing.of(op.operands[0]).atoms(), isOfQuery);
  });
}

/// The loop over the keys ends at an argument, and the queries end at another that the keys' index lacks.
const Op* twoLengths(const Traits& traits, const Op& weighted) {
  if (weighted.code == Opcode::WarpMma || traits.outputs.empty()) return nullptr;
  const int valueSide = traits.has(weighted.operands[0], Mark::ExpOfDot) ? 1 : 0;
  const Elements values = elementsOf(traits.flow, weighted.operands[valueSide]);
  if (values.global.empty() || traits.isIndirect(*values.global.back())) return nullptr;
  const ValueSet ofValues = sizesIn(traits, *values.global.back());
  const ValueSet ofOutput = sizesIn(traits, *traits.outputs.back().access);
  const Access& load = *values.global.back();
  const auto endsLoop = [&](ValueId size) {
    return std::ranges::any_of(load.loops, [&](const Op* loop) {
      const auto span = traits.indexing.spanOf(loop);
      return span && span->end == traits.indexing.of(size);
    });
  };
  const auto isKeyCount = [&](ValueId size) { return !ofOutput.contains(size) && endsLoop(size); };
  if (!std::ranges::includes(ofValues, ofOutput) && std::ranges::any_of(ofValues, isKeyCount)) return load.op;
  const bool hasKeyCount =
      traits.firstOp([&](const Op& op) { return op.code == Opcode::Param && isKeyCount(op.result()); });
  const auto isOtherSize = [&](ValueId size) { return !ofValues.contains(size) && !endsLoop(size); };
  return hasKeyCount && boundsQueries(traits, load, isOtherSize) ? load.op : nullptr;
}

void chooseVariant(Match& match, const Traits& traits, const Op& weighted) {
  const Op* rescales = rescaling(traits);
  const auto online = rescales != nullptr ? userRange(rescales->origins) : traits.proofs.runningMaximum;
  const bool isOnline = online.has_value();
  if (isOnline)
    match.evidence.push_back(
        {"online_softmax", 0.03, *online,
         "Partial sums are rescaled whenever the running maximum grows, as in an online softmax."});
  const bool isCausal = weigh(match, causalMask(traits), "causal_mask", 0.02,
                              "A causal mask limits each query to the keys up to its own position.");
  const bool isCross = weigh(match, twoLengths(traits, weighted), "two_lengths", 0.02,
                             "The query and key sequences have different lengths.");
  const auto rereads = [&](const Output& output) {
    return output.history.has(Mark::ExpOfDot) && output.history.has(Mark::SumOfExp) &&
           (bufferBit(*output.access) & (output.history.direct | output.history.reduced)) != 0;
  };
  const bool isTiled = traits.firstAccess([&](const Access& store) {
    return store.isShared() && !store.isLoad() && !store.loops.empty() && traits.lineage.of(store).reduced == 0 &&
           traits.lineage.of(store).direct != 0;
  });
  if (isOnline && (isTiled || (!isCausal && !isCross))) {
    const bool isFirstForm = weigh(match, traits.firstOutput(rereads), "output_in_memory", 0.03,
                                   "The output is reloaded from memory and rescaled for each tile of keys.");
    match.variant = isFirstForm ? "flash_attention" : "flash_attention_v2";
  } else if (isCausal || isCross) {
    match.variant = isCausal ? "causal_attention" : "cross_attention";
  }
}

} // namespace

Match matchAttention(const Traits& traits) {
  Match match{"attention", "multi_head_attention"};
  const Op* exponential = traits.firstMarked(Mark::ExpOfDot);
  if (!exponential || !traits.firstMarked(Mark::SumOfExp)) return match;
  weigh(match, exponential, "softmax_of_scores", 0.4, "A softmax is applied to dot products.");
  const Op* weighted = weighting(traits);
  if (weigh(match, weighted, "weighted_values", 0.5, "The softmax weights are multiplied by loaded values."))
    chooseVariant(match, traits, *weighted);
  return match;
}

} // namespace tilescope::patterns
