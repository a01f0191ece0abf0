#pragma once

#include "core/graph/graph.h"
#include "core/report/report.h"
#include "core/triage/triage.h"

// What a report shows, whatever its format.

namespace tilescope::advisor {
struct AccessProfile;
}

namespace tilescope::report {

using triage::placeOf;

triage::Triage triageOf(const Contents& contents);
/// "matches, 1.25 times as fast", if the report's run has this instantiation.
std::string verdictOnGpu(const Contents& contents, const triage::Instantiation& instantiation);

struct TitledGraph {
  std::string title;
  graph::Graph graph; ///< Collapsed to fit a page.
};

/// Of its first block shape.
std::vector<TitledGraph> graphsOf(const KernelResult& kernel);
/// The accesses that get heatmaps, in program order: the few that waste most, and then those that move most.
std::vector<const advisor::AccessProfile*> mappedAccesses(const KernelResult& kernel);
/// "shared load from tile"
std::string accessName(const advisor::AccessProfile& access);

} // namespace tilescope::report
