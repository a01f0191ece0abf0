#pragma once

#include "core/advisor/semantics/reading.h"
#include "core/advisor/semantics/semantics.h"

namespace tilescope::advisor {

std::vector<Induction> findInductions(const Reading& reading);
std::vector<Reduction> findReductions(const Reading& reading);

/// A variable that each iteration of a loop computes from its last value.
struct Recurrence {
  const simt::Op* loop = nullptr;
  std::string name;
  SourceRange range;
};

/// Those that no other order of iterations could compute, in loops that walk through an array in one thread.
std::vector<Recurrence> findRecurrences(const Reading& reading);

/// Variables that are declared without a value, and then accumulated into.
std::vector<Recurrence> findUnsetAccumulators(const Reading& reading);

} // namespace tilescope::advisor
