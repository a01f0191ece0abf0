#pragma once

#include "core/run/protocol/results.h"

#include <functional>
#include <stop_token>

namespace tilescope::runner {

/// Is called by one thread at a time.
using Report = std::function<void(const run::Event&)>;

/// Runs a job to its end, its budget or a stop. This process never touches the GPU or a compiler: its children do.
void runJob(const run::Job& job, const Report& report, const std::stop_token& stop);

} // namespace tilescope::runner
