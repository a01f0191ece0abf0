#pragma once

#include "core/inspect/reading.h"
#include "core/inspect/semantics.h"

namespace tilescope::inspect {

std::vector<Induction> findInductions(const Reading& reading);
std::vector<Reduction> findReductions(const Reading& reading);

/// A variable that each trip of a loop computes from its last value, in a way that no other order of trips could.
struct Recurrence {
  const simt::Op* loop = nullptr;
  std::string name;
  SourceRange range;
};

/// Only in loops that walk through an array in one thread, and so could have been spread over threads.
std::vector<Recurrence> findRecurrences(const Reading& reading);

} // namespace tilescope::inspect
