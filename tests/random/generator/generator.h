#pragma once

#include "core/base/dim3.h"
#include "tests/random/generator/expressions.h"

namespace tilescope::random {

/// A race-free integer kernel without undefined behaviour, whose results do not depend on the order of threads.
struct RandomKernel {
  uint64_t seed = 0;
  std::string name;
  Node tree = "";
  Dim3 block{1, 1, 1};
  int64_t sharedBytes = 0;
  bool hasGridRows = false;
  std::vector<Array> parameters; ///< The pointers. Their sizes are expressions over `total`, the number of threads.

  std::string source() const { return sourceText(tree); }
  /// A launch file for about this many blocks.
  std::string launchFile(int blocks) const;
};

RandomKernel generateKernel(uint64_t seed);

} // namespace tilescope::random
