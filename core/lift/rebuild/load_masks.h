#pragma once

#include "core/lift/fit/formula.h"

namespace tilescope::lift::symbolic {

/// A Load term has no guard of its own. But the source did load it wherever its value reaches an effect, so the guards
/// on the way there tell where it may be read.
struct LoadMasks {
  std::unordered_map<Term, Term> masks;
  std::set<int> overread; ///< Buffers for which the masks do not say all of that.
};

/// Each of the guards `tested` is known to hold at some point.
LoadMasks findLoadMasks(Terms& terms, const Formula& formula, const std::map<int, LoadGuards>& guards,
                        const std::set<Term>& tested);

} // namespace tilescope::lift::symbolic
