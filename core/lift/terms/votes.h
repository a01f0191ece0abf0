#pragma once

#include "core/lift/terms/terms.h"

// Truth values that threads or iterations combine, as the reductions that they are.

namespace tilescope::lift::symbolic {

/// `value == constant` as a condition, if the value is a ballot that is compared with 0 or ~0, or is made of truth
/// values.
std::optional<Term> equalityOfVotes(Terms& terms, Term value, Term constant);
/// How many of the votes are true.
Term countOfVotes(Terms& terms, std::span<const Term> votes);
/// The number of set bits, if they are a ballot or the lanes of it that a constant selects.
std::optional<Term> countOfBits(Terms& terms, Term bits);
/// A ballot as the disjunction of each lane's bit.
Term bitsOfBallot(Terms& terms, Term ballot);
/// What a loop leaves in a flag: a value that each iteration either keeps or sets to one constant.
std::optional<Term> flagAfter(Terms& terms, Term iteration, Term count, Term carried, Term initial, Term next);

} // namespace tilescope::lift::symbolic
