#pragma once

#include "core/advisor/profile/profile.h"

namespace tilescope::advisor {

/// An inferred launch is too small to time. Where the request leaves all sizes open, this guesses up to `count` whole
/// requests: one large enough to fill a GPU, and then each with a quarter of the threads of the last. Only samples
/// of their blocks have been simulated. None is found for a kernel whose sizes cannot be scaled.
std::vector<sim::LaunchRequest> enlargedRequests(const simt::Kernel& kernel, const sim::LaunchRequest& request,
                                                 size_t count, const std::stop_token& stop,
                                                 int64_t exactSteps = thoroughSteps);

} // namespace tilescope::advisor
