#pragma once

#include "core/lift/terms/terms.h"

namespace tilescope::lift::symbolic {

/// A term for each thread of the block, or one that all of them share.
struct Lanes {
  std::vector<Term> terms{undefined};

  bool isUniform() const { return terms.size() == 1; }
  Term operator[](int thread) const { return terms[isUniform() ? 0 : thread]; }
  bool operator==(const Lanes&) const = default;
};

inline Lanes uniform(Term term) { return {{term}}; }

} // namespace tilescope::lift::symbolic
