#pragma once

#include "core/output/writer.h"
#include "core/run/protocol/results.h"

#include <tl/expected.hpp>

namespace tilescope::run {

/// Those that exist.
std::vector<File*> filesOf(Job& job);

/// `job.json`, and the job's files by their names.
output::Folder folderOf(Job job);

// Errors start with a path.

tl::expected<Job, std::string> readJob(const std::string& folder);
tl::expected<Results, std::string> readResults(const std::string& path);

/// Whether the file is to stay as it is, because nothing ran this time and it may hold what an earlier run measured.
bool wouldLoseTimings(const std::string& path, const Results& results);
/// Leaves the file alone if that is so.
output::Outcome writeResults(const output::Writer& writer, const std::string& path, const Results& results);
/// For a run that is still going on. A stream gets only the final results.
output::Outcome writeProgress(const output::Writer& writer, const std::string& path, Results results);

} // namespace tilescope::run
