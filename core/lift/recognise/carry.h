#pragma once

#include "core/lift/evaluate/trace.h"

namespace tilescope::lift::symbolic {

/// One value that a loop carries.
struct Carry {
  const LoopSummary* loop = nullptr;
  Term carried = none;
  Term initial = none;
  Term next = none;
};

/// For a Result term, or for a Carried term of `loop`.
std::optional<Carry> carryOf(Terms& terms, const Trace& trace, Term term, const LoopSummary* loop = nullptr);
/// The Carried terms of that loop from which its next value is computed.
std::vector<Term> carriedBy(const Terms& terms, const Carry& carry);
/// The Result term for a Carried term of the same loop as `result`.
Term siblingOf(Terms& terms, Term result, Term carried);

} // namespace tilescope::lift::symbolic
