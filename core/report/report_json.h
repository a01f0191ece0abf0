#pragma once

#include "core/report/report.h"
#include "core/triage/triage.h"

namespace tilescope::report {

/// What `analyze --json` prints, and beside it the migration table, source, code, graphs, heatmaps and the run.
std::string reportJson(const Contents& contents, const triage::Triage& triage, const std::stop_token& stop);

} // namespace tilescope::report
