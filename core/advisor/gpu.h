#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace tilescope::advisor {

/// A GPU as its data sheet and CUDA's occupancy tables describe it. Rates are peaks, and count a fused multiply-add
/// as two FLOPs.
struct Gpu {
  std::string_view name; ///< "H100"
  int architecture = 0;  ///< 90 for sm_90.
  int multiprocessors = 0;
  double clockGhz = 0;
  double memoryGbPerSecond = 0;
  double fp32Tflops = 0;
  double fp64Tflops = 0;
  double tensorTflops = 0; ///< Dense, on half-precision operands with a float sum.
  int64_t l2Bytes = 0;
  // Of one multiprocessor:
  int maxWarps = 0;
  int maxBlocks = 0;
  int64_t sharedBytes = 0;
};

std::span<const Gpu> knownGpus();
/// Ignores case, spaces and hyphens, and takes a driver's name such as "NVIDIA H100 80GB HBM3". Null if unknown.
const Gpu* gpuNamed(std::string_view name);
/// The usual GPU of an architecture, or of the nearest one below it.
const Gpu& gpuFor(int architecture);

} // namespace tilescope::advisor
