#pragma once

#include "core/sim/compare/check.h"
#include "core/sim/simt/output.h"

namespace tilescope::sim {

struct Comparison {
  std::optional<Difference> difference; ///< One that rounding cannot explain.
  std::optional<Difference> undecided;  ///< One that rounding might explain, but that is too large to pass.
  bool isOfUnwritten = false;           ///< The difference is in an element that the source did not write.
};

/// Compares every buffer of `other` with what `run` left in `source`. docs/guide/checking.md has the rules.
Comparison compare(const std::vector<Parameter>& parameters, const ThreadRun& run, const Launch& source,
                   const Launch& other);

} // namespace tilescope::sim
