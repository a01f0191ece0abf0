#pragma once

#include "core/advisor/semantics/reading.h"
#include "core/sim/inference/inference.h"

namespace tilescope::advisor {

/// Which parts of a launch the user did not give, and which values in the kernel depend on them.
class Guessed {
public:
  /// The request must fit the kernel.
  Guessed(const Reading& reading, const sim::LaunchRequest& request);

  bool isGrid() const { return isGrid_; }
  bool isSizeOf(const simt::Buffer& buffer) const { return buffer.parameter >= 0 && sizes_[buffer.parameter]; }
  /// The name of a guessed integer parameter from which one of the values is computed; empty if there is none.
  std::string scalarBehind(const std::vector<ValueId>& values) const;
  /// The same for an array that was filled with generated test data.
  std::string dataBehind(const std::vector<ValueId>& values) const;

private:
  const Reading& reading_;
  std::vector<bool> parameters_;
  std::vector<bool> sizes_;
  bool isGrid_;
};

/// "from the launch file", "partly inferred" or "inferred".
std::string launchOrigin(const simt::Kernel& kernel, const sim::LaunchRequest& request);

} // namespace tilescope::advisor
