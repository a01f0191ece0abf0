#pragma once

#include "core/run/protocol/results.h"

namespace tilescope::run {

// Each is missing where something was not timed or not counted.

std::optional<double> speedUp(const LaunchRun& launch, const Outcome& conversion);
std::optional<double> gbPerSecond(const Workload& work, const Outcome& outcome);
std::optional<double> gflops(const Workload& work, const Outcome& outcome);

/// A tile that matched the original, and beat the default by more than the spread of the two.
struct Winner {
  std::string tile;
  std::string defaultTile;
  double gain = 1; ///< The default's time over its own.
  double microseconds = 0;
};

bool wasTuned(const KernelRun& kernel);
std::optional<Winner> winnerOf(const KernelRun& kernel);

/// The worst that happened to the kernel, on any launch. Candidates count only where their results are wrong.
Status verdictOf(const KernelRun& kernel);

/// Whether any kernel got as far as a launch.
bool hasStarted(const Results& results);
/// Whether every kernel ran, and nothing failed.
bool hasPassed(const Results& results);

} // namespace tilescope::run
