#pragma once

#include "core/advisor/inspection.h"
#include "core/advisor/profile/source_facts.h"

namespace tilescope::advisor {

struct Subject {
  SourceFacts source;
  SourceRange name;
  bool isBlockGuessed = false;
};

/// Completes an inspection that has its kernel, GPU, request, and launch or the reason for none. The result is its
/// advice; faults are judged apart, in faults.h.
std::vector<Diagnostic> complete(Inspection& inspection, const Subject& subject, const std::stop_token& stop);

} // namespace tilescope::advisor
