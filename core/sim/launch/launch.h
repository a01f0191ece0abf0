#pragma once

#include "core/base/dim3.h"

#include <cstdint>
#include <string>
#include <vector>

namespace tilescope::sim {

/// The value of one Parameter.
struct Argument {
  uint64_t bits = 0;           ///< Of a scalar.
  std::vector<uint8_t> memory; ///< Behind a pointer or symbol.
  bool isNull = false;

  bool operator==(const Argument&) const = default;
};

/// What a run printed, in any order.
struct Printed {
  int64_t calls = 0;
  uint64_t digest = 0; ///< Of the formats and the integers. Floats may differ by rounding, and are left out.

  bool operator==(const Printed&) const = default;
};

/// Everything that one run needs. A simulator changes the arguments' memory in place.
struct Launch {
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  int64_t sharedBytes = 0;
  std::vector<Argument> arguments; ///< One for each parameter.
  std::string caveat;              ///< What a reader of its results should know about how it was inferred.
  Printed printed;

  bool operator==(const Launch&) const = default;
};

inline bool isBlockShape(const Dim3& block) {
  for (const int64_t extent : block)
    if (extent < 1 || extent > maxBlockThreads) return false;
  return volume(block) <= maxBlockThreads;
}

} // namespace tilescope::sim
