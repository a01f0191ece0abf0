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
    const int64_t trips = span ? span->extent().asConstant().value_or(1) : 1;
    const bool isFromArray = std::ranges::any_of(
        behind, [&](ValueId value) { return traits.flow.loadOf(value) && traits.flow.loadOf(value)->isLocal(); });
    repeats[{store.op->target, loop}] = isFromArray && trips <= 8 ? trips : 1;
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

/// A result that is scaled last of all, by something that is no data.
const Op* finalScale(const Traits& traits) {
  return traits.firstOutput([&](const Output& output) {
    const Op& last = traits.flow.definition(output.access->written().front());
    return (last.code == Opcode::FDiv || last.code == Opcode::FMul) &&
           std::ranges::any_of(last.operands, [&](ValueId operand) { return traits.flow.isUniform(operand); });
  });
}

} // namespace

Match matchFft(const Traits& traits) {
  Match match{"fft", "fft_radix2"};
  const auto twiddle = std::ranges::find_if(traits.rotations, &Rotation::isWhole);
  const Op* mirror = twiddle == traits.rotations.end() ? nullptr : mirroredLoad(traits);
  if (traits.butterflies.size() < 2) return match;
  weigh(match, traits.butterflies.front(), "butterfly", 0.35,
        "Both the sum and the difference of two values are computed.");
  if (twiddle == traits.rotations.end()) return match;
  weigh(match, twiddle->op, "twiddle", 0.45, "A value is multiplied by a complex factor.");
  weigh(match, traits.firstMarked(Mark::Trig), "root_of_unity", 0.1, "A sine and a cosine give that factor.");
  if (weigh(match, mirror, "mirror_pairs", 0.05,
            "Each point is paired with its mirror image, as in the transform of real data."))
    match.variant = "real_fft";
  else if (weigh(match, finalScale(traits), "final_scale", 0.05,
                 "The results are divided by the length, as in an inverse transform."))
    match.variant = "inverse_fft";
  else if (const int64_t radix = radixOf(traits); radix >= 4)
    match.variant = radix >= 8 ? "fft_radix8" : "fft_radix4";
  if (traits.firstMarked(Mark::Compared))
    weigh(match, traits.firstMarked(Mark::Compared), "compares_data", -0.35,
          "Elements are compared with each other, which no transform needs.");
  return match;
}

} // namespace tilescope::patterns
