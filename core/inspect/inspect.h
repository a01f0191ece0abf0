#pragma once

#include "core/inspect/inspection.h"
#include "core/inspect/source_facts.h"

namespace tilescope::inspect {

struct Subject {
  SourceFacts source;
  SourceRange name;
  bool isBlockGuessed = false;
};

/// Completes an inspection that has its kernel, GPU, request, and launch or the reason for none. The result is its
/// advice; faults are judged apart, in faults.h.
std::vector<Diagnostic> complete(Inspection& inspection, const Subject& subject, const std::stop_token& stop);

} // namespace tilescope::inspect
