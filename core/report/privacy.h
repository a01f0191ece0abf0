#pragma once

#include "core/report/report.h"

namespace tilescope::report {

/// A report is passed on, so it tells neither the name of the machine that ran the kernels nor the folders that
/// headers and programs lie in. Sources keep the paths that they have.
Contents withoutPrivateNames(Contents contents);
/// Names the run's sources from their common folder.
run::Results withShortPaths(run::Results results);

std::vector<std::string> sourcePathsOf(const Contents& contents);

} // namespace tilescope::report
