#pragma once

#include "core/advisor/profile/profile.h"
#include "core/advisor/profile/resources.h"

namespace tilescope::advisor {

/// The time that one part of the GPU needs for its share of the work, if nothing else holds it up.
struct Ceiling {
  std::string name; ///< "device memory", "arithmetic", "L2 cache", "L1 and shared memory", "instruction issue", ...
  double seconds = 0;
};

/// Modelled, for the source kernel.
struct Prediction {
  std::string gpu;
  double seconds = 0;
  std::string limitedBy; ///< The highest ceiling's name, or "launch" for a launch too small to show any.
  std::vector<Ceiling> ceilings;
  // The classic roofline, and where the launch stands under it:
  double peakGflops = 0;
  double peakGbPerSecond = 0;
  double flopsPerByte = 0;
  double gflops = 0;
  double gbPerSecond = 0;
};

Prediction predict(const Profile& profile, const Resources& resources, const Gpu& gpu);

} // namespace tilescope::advisor
