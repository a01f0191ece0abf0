#include "core/patterns/matchers.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

const Match* answerFor(const std::vector<Match>& matches, std::string_view archetype) {
  const auto found = std::ranges::find(matches, archetype, &Match::archetype);
  return confidenceOf(*found) >= answerThreshold ? &*found : nullptr;
}

void addCore(Match& match, const Match& core, std::string text) {
  match.evidence.push_back({"has_" + core.archetype, 0.45, core.evidence.front().range, std::move(text)});
}

/// Something that is not linear, applied to a sum of products.
const Op* activation(const Traits& traits) {
  return traits.firstOp([&](const Op& op) {
    const bool bends = op.code == Opcode::FMax || op.code == Opcode::SMax || op.code == Opcode::Tanh ||
                       op.code == Opcode::Exp || callsLibrary(traits.flow, op, "erf") ||
                       callsLibrary(traits.flow, op, "normcdf") ||
                       (ordersOperands(op.code) && !traits.has(op.result(), Mark::Compared));
    // A clamp to the range of a narrow integer is no activation.
    const auto isRangeEnd = [&](ValueId operand) {
      return std::abs(floatConstant(traits.flow, operand).value_or(0)) >= 127;
    };
    return bends && std::ranges::none_of(op.operands, isRangeEnd) && !traits.reduced.contains(op.result()) &&
           std::ranges::any_of(op.operands, [&](ValueId operand) { return traits.has(operand, Mark::Dot); });
  });
}

/// A load that goes into the result, is no factor, and lacks one of the result's coordinates.
const Op* bias(const Traits& traits) {
  Buffers factors = 0;
  Buffers all = 0;
  for (const Product& product : traits.products)
    for (const Elements& factor : product.factors)
      for (const Access* load : factor.global) factors |= bufferBit(*load);
  for (const Output& output : traits.outputs) {
    all |= output.history.direct | (traits.products.empty() ? 0 : output.history.reduced);
    factors |= bufferBit(*output.access);
  }
  return traits.firstAccess([&](const Access& load) {
    return load.isLoad() && load.isGlobal() && (bufferBit(load) & all & ~factors) != 0 &&
           !traits.indexing.isFixed(traits.indexOf(load));
  });
}

/// A sum of two arrays' elements that is then reduced.
const Op* residual(const Traits& traits) {
  Buffers reduced = 0;
  for (const Output& output : traits.outputs)
    if (output.appliesReductionBack() && output.history.has(Mark::RootOfSum)) reduced |= output.history.reduced;
  return traits.firstOp([&](const Op& op) {
    if (op.code != Opcode::FAdd) return false;
    const History& left = traits.lineage.of(op.operands[0]);
    const History& right = traits.lineage.of(op.operands[1]);
    const auto isLoaded = [&](ValueId operand) { return !traits.copiedLoads(operand).empty(); };
    return (left.reduced | right.reduced) == 0 && (left.direct & reduced) != 0 && (right.direct & reduced) != 0 &&
           (left.direct & right.direct) == 0 && std::ranges::any_of(op.operands, isLoaded);
  });
}

/// An array of the result's shape that is added after the normalisation, and is the only other one of that shape.
const Op* skipConnection(const Traits& traits) {
  for (const Output& output : traits.outputs) {
    if (!output.appliesReductionBack() || !output.history.has(Mark::RootOfSum)) continue;
    std::vector<const Access*> alike = output.operands;
    std::erase_if(alike, [&](const Access* load) {
      return !load->isGlobal() || (bufferBit(*load) & (output.history.reduced | bufferBit(*output.access))) != 0 ||
             traits.indexOf(*load) != traits.indexOf(*output.access);
    });
    const auto adds = [](const Op& op) { return op.code == Opcode::FAdd; };
    if (alike.size() == 1 && traits.indexOf(*alike[0]).terms().size() > 1 &&
        traits.flow.copies(output.access->written().front(), adds).contains(alike[0]->op->results.front()))
      return alike[0]->op;
  }
  return nullptr;
}

/// A sum of products, less a loaded mean, over a loaded spread; or with a loaded scale and shift.
const Op* channelNorm(const Traits& traits) {
  return traits.firstOp([&](const Op& op) {
    if (op.code != Opcode::FMul && op.code != Opcode::FDiv && op.code != Opcode::Fma) return false;
    return std::ranges::any_of(std::array{0, 1}, [&](int side) {
      const History& scale = traits.lineage.of(op.operands[1 - side]);
      return traits.has(op.operands[side], Mark::Dot) && scale.direct != 0 && scale.reduced == 0;
    });
  });
}

} // namespace

Match matchFused(const Traits& traits, const std::vector<Match>& others) {
  Match match{"fused"};
  if (const Match* core = answerFor(others, "convolution")) {
    // Winograd's transforms scale sums too.
    if (!channelNorm(traits) || core->variant == "conv_winograd") return match;
    match.variant = "conv_batchnorm";
    addCore(match, *core, "The kernel computes a convolution.");
    weigh(match, channelNorm(traits), "channel_scale", 0.4,
          "The sum is scaled by loaded values, as in a batch normalisation.");
    weigh(match, activation(traits), "activation", 0.05, "An activation function is applied to the result.");
  } else if (core = answerFor(others, "gemm"); core) {
    if (!activation(traits) || answerFor(others, "sparse")) return match;
    addCore(match, *core, "The kernel computes a matrix multiply.");
    weigh(match, activation(traits), "activation", 0.4,
          "An activation function is applied to the result before it is stored.");
    match.variant = weigh(match, bias(traits), "bias", 0.1, "A loaded bias is added before the activation.")
                        ? "matmul_bias_activation"
                        : "matmul_activation";
  } else if (core = answerFor(others, "normalization"); core && (residual(traits) || skipConnection(traits))) {
    match.variant = "layernorm_residual";
    addCore(match, *core, "The kernel normalises its rows.");
    if (!weigh(match, residual(traits), "residual_add", 0.45,
               "The input to the normalisation is the sum of two arrays (a residual add)."))
      weigh(match, skipConnection(traits), "residual_add", 0.4, "A second array is added to the normalised rows.");
  }
  return match;
}

} // namespace tilescope::patterns
