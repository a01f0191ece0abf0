#pragma once

#include "gpu/runner/session.h"

namespace tilescope::runner {

/// Runs the benchmark program of tile_cuda, and reports each of its lines.
void runNative(const run::File& program, const Report& report, const std::stop_token& stop);

} // namespace tilescope::runner
