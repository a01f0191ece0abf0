#pragma once

#include "core/base/diagnostic.h"
#include "core/simt/kernel.h"

namespace tilescope::patterns {

struct Evidence {
  std::string id;    ///< "stride_halving"
  double weight = 0; ///< Negative where it counts against the pattern.
  SourceRange range;
  std::string text;
};

struct Match {
  std::string archetype = "none";
  std::string variant;
  double confidence = 0; ///< The sum of the weights, held between 0 and 1.
  std::vector<Evidence> evidence;
  std::vector<std::string> alsoVariants; ///< Those that the code does not tell from `variant`.

  bool isNone() const { return archetype == "none"; }
};

struct Recognition {
  Match best;                          ///< `none`, without evidence, where no archetype reaches one half.
  std::vector<Match> runnersUp;        ///< The others that have any evidence for them, best first.
  std::vector<Diagnostic> diagnostics; ///< Warnings about an uncertain match (W200 to W203), and advice (I600, I601).
};

/// Says what a kernel from the front end resembles. It only explains: no conversion depends on it. A kernel of
/// many thousands of ops may get `none` unexamined.
Recognition recognise(const simt::Kernel& kernel);

} // namespace tilescope::patterns
