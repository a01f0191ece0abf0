#pragma once

#include "core/run/protocol/results.h"

#include <tl/expected.hpp>

namespace tilescope::run {

/// Those that exist.
std::vector<File*> filesOf(Job& job);

// Errors start with a path.

/// Writes `job.json`, and the job's files by their names. The folder must be new, empty, or an older job's.
tl::expected<void, std::string> writeJob(const std::string& folder, Job job);
tl::expected<Job, std::string> readJob(const std::string& folder);

tl::expected<void, std::string> writeResults(const std::string& path, const Results& results);
tl::expected<Results, std::string> readResults(const std::string& path);

} // namespace tilescope::run
