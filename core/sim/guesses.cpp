#include "core/sim/guesses.h"

#include "core/sim/random.h"

#include <algorithm>

namespace tilescope::sim {
namespace {

using Kind = Contents::Kind;

constexpr unsigned steering = Use::Address | Use::LoopBound | Use::Amount;

Contents integers(int64_t low, int64_t high) {
  return {.kind = Kind::Integers, .first = static_cast<uint64_t>(low), .span = static_cast<uint64_t>(high - low)};
}

Contents guessReals(const Use& use, Filling filling) {
  if (filling == Filling::Sorted && use.any(Use::Order)) return {.kind = Kind::Sorted};
  // Positive, for roots and logarithms, and between the first two float scalars, which often are a range's ends.
  if (filling != Filling::Varied) return {.kind = Kind::Reals, .low = 0.4, .high = 0.98};
  if (use.any(Use::Address)) return {.kind = Kind::Reals, .low = 0, .high = 0.98};
  return {.kind = Kind::Reals, .low = -2, .high = 2, .favoursSmall = use.any(Use::Equality) && !use.any(Use::Order)};
}

Contents guessIndices(const ParameterUse& use, const ContentsGuess& guess) {
  if (use.any(Use::LoopBound) && (use.loads > 1 || use.any(Use::Scatter)))
    return {.kind = Kind::Offsets, .span = guess.longRows ? 37U : 3U};
  const int64_t largest = std::min({use.capacity, guess.blockThreads, int64_t{256}}) - 1;
  if (guess.filling == Filling::Tame) return integers(0, std::clamp<int64_t>(largest, 0, 2));
  return use.any(Use::Scatter) ? Contents{.kind = Kind::Permutation} : integers(0, std::max<int64_t>(largest, 0));
}

Contents guessIntegers(const Parameter& parameter, const ParameterUse& use, const ContentsGuess& guess) {
  if (use.element == ScalarType::I1) return integers(0, 1);
  if (guess.filling == Filling::Zero && use.flags != 0) return {};
  if (guess.filling == Filling::Sorted && use.flags != 0) return {.kind = Kind::Sorted};
  if (use.any(Use::Address)) {
    Contents indices = guessIndices(use, guess);
    if (!parameter.isUnsigned && use.element == ScalarType::I8) indices.span = std::min<uint64_t>(indices.span, 127);
    return indices;
  }
  if (guess.filling == Filling::Tame && use.flags != 0) return integers(1, 3);
  if (use.any(Use::LoopBound)) return integers(0, 40);
  if (use.any(Use::Amount)) return integers(1, 23);

  // Signed sums and products must not overflow; unsigned values need their top bit, or they would pass as signed.
  const int64_t largest = use.element == ScalarType::I8 ? 127 : 1000;
  Contents values = parameter.isUnsigned ? Contents{.kind = Kind::Integers, .span = UINT64_MAX}
                                         : integers(use.any(Use::Remainder) ? 0 : -largest, largest);
  values.favoursSmall = use.any(Use::Equality);
  return values;
}

} // namespace

uint64_t guessScalar(const Parameter& parameter, const Use& use, int ordinal, Sizing::Fit fit) {
  // None is exact in binary, so that a double that is rounded to a float shows.
  constexpr std::array reals{0.37, 1.63, 0.71, 0.93, 0.13, 1.29, 0.59};
  constexpr std::array<uint64_t, 10> ragged{5, 3, 7, 4, 6, 2, 9, 11, 8, 10};
  constexpr std::array<uint64_t, 3> round{8, 4, 16};
  if (isFloat(parameter.type)) return encodeFloat(parameter.type, reals[ordinal % reals.size()]);
  if (parameter.type == ScalarType::I1) return 1;
  if (parameter.isUnsigned && !use.any(steering | Use::Equality))
    return truncateBits(parameter.type, (randomBits(0, ordinal) >> (66 - bitWidth(parameter.type))) |
                                            (uint64_t{1} << (bitWidth(parameter.type) - 1)));
  return fit == Sizing::Fit::Ragged ? ragged[ordinal % ragged.size()] : round[ordinal % round.size()];
}

Contents guessContents(const Parameter& parameter, const ParameterUse& use, const ContentsGuess& guess) {
  Contents contents;
  if (!use.any(Use::Counter))
    contents = isFloat(use.element) ? guessReals(use, guess.filling) : guessIntegers(parameter, use, guess);
  contents.type = use.element;
  contents.seed = guess.seed;
  return contents;
}

} // namespace tilescope::sim
