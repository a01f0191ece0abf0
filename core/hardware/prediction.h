#pragma once

#include "core/base/gpus.h"
#include "core/hardware/work.h"

#include <string>
#include <vector>

namespace tilescope::hardware {

/// The time that one part of the GPU needs for its share of the work, if nothing else holds it up.
struct Ceiling {
  std::string name; ///< "device memory", "arithmetic", "L2 cache", "L1 and shared memory", "instruction issue", ...
  double seconds = 0;
};

/// Modelled, for a source kernel or a conversion.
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

/// The blocks of a launch.
struct Blocks {
  double count = 1;
  int warps = 1;           ///< Of each.
  int resident = 1;        ///< How many fit one multiprocessor.
  int64_t sharedBytes = 0; ///< Of each. L1 has what they leave.
};

/// To move bytes to or from device memory.
double copySeconds(double bytes, const Gpu& gpu);

/// The time under all the ceilings together, without the launch.
double overlappedSeconds(const std::vector<Ceiling>& ceilings);
/// How much of that time each ceiling accounts for. They add up to 1.
std::vector<double> sharesOfTime(const std::vector<Ceiling>& ceilings);

/// The one model of the hardware, whatever counted the work.
Prediction predict(const Work& work, const Blocks& blocks, const Gpu& gpu);

} // namespace tilescope::hardware
