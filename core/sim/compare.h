#pragma once

#include "core/sim/check.h"
#include "core/sim/simt_simulator.h"

namespace tilescope::sim {

struct Comparison {
  std::optional<Difference> difference; ///< One that rounding cannot explain.
  std::optional<Difference> undecided;  ///< One that rounding might explain, but that is too large to pass.
  bool isOfUnwritten = false;           ///< The difference is in an element that the source did not write.
};

/// Compares every buffer of `other` with what `run` left in `source`. docs/checking.md has the rules.
Comparison compare(const std::vector<Parameter>& parameters, const ThreadRun& run, const Launch& source,
                   const Launch& other);

/// How much a run has to show for itself.
struct Output {
  int64_t written = 0;    ///< Elements.
  int64_t changed = 0;    ///< Those that differ from before.
  int64_t notNumbers = 0; ///< Those of the changed that are NaN.
  int64_t infinities = 0;
};

Output outputOf(const ThreadRun& run, const Launch& before, const Launch& after);

} // namespace tilescope::sim
