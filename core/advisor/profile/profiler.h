#pragma once

#include "core/advisor/profile/request.h"
#include "core/sim/inference/lazy_launch.h"

namespace tilescope::advisor {

/// A source line's part of a launch's Work, apart from the traffic of its accesses.
struct LineWork {
  SourceRange range; ///< Of its first op.
  double flops = 0;
  double instructions = 0;
  double wavefronts = 0;
  double waits = 0;
  double barriers = 0;
};

/// A profile, and what only the analyses that follow it need.
struct Observation {
  struct Access {
    const simt::Op* op = nullptr;      ///< The first of those that it stands for.
    std::vector<LaneOffsets> requests; ///< Of a shared access: some, drawn evenly from all.
  };

  Profile profile;
  std::vector<Access> accesses; ///< One for each of the profile's.
  std::vector<LineWork> lines;
  double threadSteps = 0;  ///< What simulating the whole launch would take.
  bool isThorough = false; ///< More steps would not make the sample larger.
};

/// The launch of a request, whose arrays are made only if some of its sizes must be inferred.
tl::expected<sim::LazyLaunch, std::string>
launchToProfile(const simt::Kernel& kernel, const sim::LaunchRequest& request, const std::stop_token& stop);

/// Runs every block if that takes at most `exactSteps`, and else a sample.
Observation observe(const simt::Kernel& kernel, const sim::LazyLaunch& launch, const std::stop_token& stop,
                    int64_t exactSteps = thoroughSteps);

/// Whether simulating every thread of the launch would take more than this many steps, or too much memory.
bool isTooLarge(const Observation& seen, int64_t steps);

AccessKind kindOf(const simt::Op& access);

} // namespace tilescope::advisor
