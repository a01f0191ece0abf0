#pragma once

#include "core/run/client/prepare.h"
#include "views/run/run_worker.h"

namespace tilescope::views {

/// Converts the source again and runs it. `launch` is the one that the user typed, if there is one.
RunWorker::Work kernelWork(const SourceText& source, const ConvertOptions& options,
                           const std::optional<sim::LaunchFile>& launch, const run::PrepareOptions& wanted,
                           const run::Target& target);
RunWorker::Work nativeWork(const run::Target& target);
RunWorker::Work setUpWork(const run::Target& target);

} // namespace tilescope::views
