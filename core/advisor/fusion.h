#pragma once

#include "core/advisor/inspection.h"
#include "core/advisor/profile/source_facts.h"

namespace tilescope::advisor {

/// A `kernel<<<...>>>(...)` in the user's own file.
struct HostLaunch {
  SourceRange range;
  const Inspection* inspection = nullptr;
};

/// I604 for each launch that follows another directly, with the same grid and block, and in which each thread reads
/// only what the same thread of the other wrote. Each comes with its place among the launches.
std::vector<std::pair<size_t, Diagnostic>> findFusions(const SourceFacts& source,
                                                       const std::vector<HostLaunch>& launches);

} // namespace tilescope::advisor
