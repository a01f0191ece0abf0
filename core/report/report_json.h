#pragma once

#include "core/report/report.h"

namespace tilescope::report {

/// What `analyze --json` prints, and beside it the migration table, source, code, graphs, heatmaps and the run.
std::string reportJson(const Contents& contents, const std::stop_token& stop);

} // namespace tilescope::report
