#pragma once

#include "core/advisor/profile/profile.h"

// A user may give only the sizes that matter to them, such as `n`. These work out the rest of such a launch.

namespace tilescope::advisor {

/// An inspection is interactive, so it falls back to a smaller launch sooner than a plain check does.
constexpr int64_t patientSteps = 100'000'000;

/// Whether the file gives a value to one of the kernel's integers.
bool givesAnInteger(const simt::Kernel& kernel, const sim::LaunchFile& file);

/// Gives a request that has no grid the one that the host code computes from the given sizes, if it does.
sim::LaunchRequest withHostGrid(const simt::Kernel& kernel, sim::LaunchRequest request);

/// A request with the grid and the open scalars of `launch`, and arrays as long as a sample of its blocks needs.
struct WholeRequest {
  sim::LaunchRequest request;
  Profile profile;
  double arrayBytes = 0;
};

/// Nothing if the sample runs into a fault.
std::optional<WholeRequest> wholeRequest(const simt::Kernel& kernel, sim::LaunchRequest request,
                                         const sim::Launch& launch, const std::stop_token& stop, int64_t exactSteps);

/// Inference runs every thread of its trials, so it cannot complete sizes that take more than `steps`.
/// This does, from samples. It gives nothing for smaller sizes, or if none are given.
std::optional<sim::LaunchRequest> completeLargeSizes(const simt::Kernel& kernel, const sim::LaunchRequest& request,
                                                     const std::stop_token& stop, int64_t steps = patientSteps);

} // namespace tilescope::advisor
