#include "core/patterns/matchers.h"

#include <algorithm>

namespace tilescope::patterns {
namespace {

using namespace simt;

/// How many complex points one thread writes in one step.
int64_t radixOf(const Traits& traits) {
  ValueSet differences;
  for (const Op* op : traits.butterflies) differences.insert(op->result());
  std::map<std::pair<int, const Op*>, std::set<Polynomial>> places;
  std::map<std::pair<int, const Op*>, int64_t> repeats;
  for (const Access& store : traits.flow.accesses()) {
    if (store.op->code != Opcode::Store || store.isLocal()) continue;
    const auto isNear = [](const Op& op) { return isPure(op.code); };
    const ValueSet behind = traits.flow.copies(store.written().front(), isNear);
    const auto isSum = [&](ValueId value) {
      return traits.flow.definition(value).code == Opcode::FAdd || differences.contains(value);
    };
    if (std::ranges::none_of(behind, isSum)) continue;
    const Op* loop = store.loops.empty() ? nullptr : store.loops.back();
    const Polynomial& index = traits.indexOf(store);
    const bool isInterleaved =
        std::ranges::all_of(index.terms(), [](const auto& term) { return term.first.empty() || term.second % 2 == 0; });
    places[{store.op->target, loop}].insert(index - number(isInterleaved ? index.constantTerm() & 1 : 0));
    const auto span = loop ? traits.indexing.spanOf(loop) : std::nullopt;
    const int64_t iterations = span ? span->extent().asConstant().value_or(1) : 1;
    const bool isFromArray = std::ranges::any_of(
        behind, [&](ValueId value) { return traits.flow.loadOf(value) && traits.flow.loadOf(value)->isLocal(); });
    repeats[{store.op->target, loop}] = isFromArray && iterations <= 8 ? iterations : 1;
  }
  int64_t radix = 2;
  for (const auto& [where, indices] : places) radix = std::max(radix, std::ssize(indices) * repeats[where]);
  return radix;
}

/// A load that runs backwards through an array that another load runs forwards through.
const Op* mirroredLoad(const Traits& traits) {
  return traits.firstAccess([&](const Access& load) {
    const auto directionOf = [&](const Access& access) {
      return traits.indexing.strideAlong(traits.indexing.atStart(traits.indexOf(access)), threadAxis(0)).constantTerm();
    };
    return load.isLoad() && directionOf(load) < 0 && traits.firstAccess([&](const Access& other) {
      return other.isLoad() && other.op->target == load.op->target && directionOf(other) > 0;
    });
  });
}

/// A loaded number that is staged beside a zero, its imaginary part.
const Op* realInput(const Traits& traits) {
  const auto isLoaded = [&](ValueId value) {
    return std::ranges::any_of(traits.copiedLoads(value), &Access::isGlobal);
  };
  const auto isNought = [&](ValueId value) { return floatConstant(traits.flow, value) == 0; };
  return traits.firstAccess([&](const Access& store) {
    if (store.op->code != Opcode::Store || !isNought(store.written().back())) return false;
    if (store.written().size() == 2) return isLoaded(store.written().front());
    return nullptr != traits.firstAccess([&](const Access& real) {
      const auto distance = (traits.indexOf(store) - traits.indexOf(real)).asConstant();
      const auto isSameBranch = [&] {
        return std::equal(real.guards.begin(), real.guards.end() - 1, store.guards.begin(), store.guards.end() - 1);
      };
      return real.op->code == Opcode::Store && distance == (real.sharesArrayWith(store) ? 1 : 0) && isSameBranch() &&
             isLoaded(real.written().front());
    });
  });
}

/// Whether the value is scaled last of all, by something that is no data.
bool isScaledLast(const Traits& traits, ValueId value) {
  const Op& last = traits.flow.definition(value);
  return (last.code == Opcode::FDiv || last.code == Opcode::FMul) &&
         std::ranges::any_of(last.operands, [&](ValueId operand) { return traits.flow.isUniform(operand); });
}

/// Also where only the last stage does it, or a flag asks for it.
const Op* finalScale(const Traits& traits) {
  return traits.firstOutput([&](const Output& output) {
    return std::ranges::any_of(traits.flow.copies(output.access->written().front()),
                               [&](ValueId value) { return isScaledLast(traits, value); });
  });
}

bool weighInverse(Match& match, const Traits& traits) {
  if (!weigh(match, finalScale(traits), "final_scale", 0.05,
             "The outputs are divided by the length, as in an inverse FFT."))
    return false;
  if (!traits.firstOutput([&](const Output& output) { return isScaledLast(traits, output.access->written().front()); }))
    match.alsoVariants = {match.variant};
  match.variant = "inverse_fft";
  return true;
}

/// A direct DFT: each thread sums all points, each rotated by its own angle.
void weighDirectSum(Match& match, const Traits& traits) {
  const auto sumsWaves = [&](const Accumulation& sum) {
    const auto isCommon = [&](const Access* load) { return !traits.indexing.variesByLane(*load); };
    return sum.kind == Combining::Sum && traits.has(sum.result, Mark::Trig) && std::ranges::all_of(sum.loads, isCommon);
  };
  const auto isOfPositions = [&](const Op& op) {
    return isTrigonometric(traits.flow, op) && !traits.flow.isData(op.result()) && traits.flow.loopOf(op.result()) &&
           traits.flow.variesByThread(op.result()) && !traits.has(op.result(), Mark::Power);
  };
  if (std::ranges::count_if(traits.accumulations, sumsWaves) < 2 ||
      !weigh(match, traits.firstOp(isOfPositions), "sum_of_waves", 0.8,
             "Each output sums all inputs, weighted by a sine and a cosine of the input and output indices."))
    return;
  weigh(match, std::ranges::find_if(traits.accumulations, sumsWaves)->op, "no_butterfly", -0.2,
        "Each output is summed independently, as in a direct DFT rather than an FFT.");
  if (traits.rotations.empty())
    match.variant = "real_fft";
  else
    weighInverse(match, traits);
}

} // namespace

Match matchFft(const Traits& traits) {
  Match match{"fft", "fft_radix2"};
  const auto twiddle = std::ranges::find_if(traits.rotations, &Rotation::isWhole);
  if (traits.butterflies.size() >= 2) {
    weigh(match, traits.butterflies.front(), "butterfly", 0.35,
          "Both the sum and the difference of two values are computed (a butterfly).");
  } else if (twiddle != traits.rotations.end() && !traits.exchanges.empty() && traits.accumulations.empty()) {
    weigh(match, traits.exchanges.front().op, "butterfly", 0.35,
          "Each element is combined with a partner at a stride that doubles or halves.");
  } else {
    weighDirectSum(match, traits);
    return match;
  }
  if (twiddle == traits.rotations.end()) return match;
  weigh(match, twiddle->op, "twiddle", 0.45, "A value is multiplied by a complex twiddle factor.");
  weigh(match, traits.firstMarked(Mark::Trig), "root_of_unity", 0.1,
        "The twiddle factor is computed from a sine and a cosine.");
  if (const int64_t radix = radixOf(traits); radix >= 4) match.variant = radix >= 8 ? "fft_radix8" : "fft_radix4";
  if (weigh(match, mirroredLoad(traits), "mirror_pairs", 0.05,
            "Each element is paired with its mirror image, as in a real-to-complex FFT.") ||
      weigh(match, realInput(traits), "real_input", 0.05, "The imaginary parts are initialised to zero."))
    match.variant = "real_fft";
  else
    weighInverse(match, traits);
  if (traits.firstMarked(Mark::Compared))
    weigh(match, traits.firstMarked(Mark::Compared), "compares_data", -0.35,
          "Elements are compared with each other, which an FFT never does.");
  return match;
}

} // namespace tilescope::patterns
