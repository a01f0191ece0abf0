#pragma once

#include "core/run/protocol/job.h"
#include "core/sim/inference/inference.h"

namespace tilescope::run {

/// Which scalars a sweep sets, and to what.
struct Sweep {
  std::vector<std::string> names; ///< None means those that the launch file's grid depends on.
  std::vector<int64_t> values;    ///< None means fractions of the launch's own.
};

/// "auto", "n", "n=1024,65536" or "M,N,K=256,512".
tl::expected<Sweep, std::string> parseSweep(std::string_view text);

struct LaunchOptions {
  bool isTimed = false; ///< The work is then counted, and a launch that is all inferred gets a larger one before it.
  bool needsExpected = false; ///< There is no original, so the launch is simulated.
  std::optional<Sweep> sweep;
};

struct Launches {
  std::vector<Launch> all; ///< The one to report and tune on comes first.
  std::string sizeName;
  std::string remark; ///< Why the sweep is missing or short.
};

/// No large array is made: the runner fills them from their seeds. Files are left for the caller to name.
tl::expected<Launches, std::string> launchesOf(const simt::Kernel& kernel, const sim::LaunchRequest& request,
                                               const LaunchOptions& options, const std::stop_token& stop);

/// Whether simulating it takes about a second at most, going by its threads and arrays.
bool isSmall(const Launch& launch);

} // namespace tilescope::run
