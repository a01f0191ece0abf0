#pragma once

#include "core/sim/contents.h"
#include "core/sim/size_solver.h"
#include "core/sim/uses.h"

namespace tilescope::sim {

/// What to fill arrays with, from the most telling to the most harmless.
enum class Filling { Varied, Tame, Sorted, Zero };

/// The bits of a first value for a scalar. `ordinal` counts the scalars of its kind before it, so that they differ.
uint64_t guessScalar(const Parameter& parameter, const Use& use, int ordinal, Sizing::Fit fit);

struct ContentsGuess {
  Filling filling = Filling::Varied;
  int64_t blockThreads = 1;
  bool longRows = false; ///< Offsets lie further apart than a warp is wide.
  uint64_t seed = 0;
};

Contents guessContents(const Parameter& parameter, const ParameterUse& use, const ContentsGuess& guess);

} // namespace tilescope::sim
