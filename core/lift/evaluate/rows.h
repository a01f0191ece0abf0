#pragma once

#include "core/lift/evaluate/trace.h"

namespace tilescope::lift::symbolic {

/// What a loop has stored to one buffer, if no two of its iterations write the same element. A later loop that walks
/// through the buffer in the same way reads those values.
struct Row {
  int loop = 0; ///< Its number in the trace.
  Term iteration = none;
  Term count = none;
  Term test = yes;               ///< Of the loop, unless the masks have it.
  std::map<Term, Effect> stores; ///< By address.
  bool isReadable = false;       ///< Its values could be computed again later.
};

std::optional<Row> rowOf(Terms& terms, const LoopSummary& loop, int buffer);
/// The value at an address that moves with `iteration`, with a gap where nothing was stored.
std::optional<Term> readRow(Terms& terms, const Row& row, Term address, Term iteration);
/// Whether both loops write the same elements.
bool coincide(Terms& terms, const Row& earlier, const Row& later);

} // namespace tilescope::lift::symbolic
