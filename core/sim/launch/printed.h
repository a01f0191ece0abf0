#pragma once

#include "core/sim/launch/launch.h"
#include "core/sim/launch/random.h"

#include <functional>
#include <span>

namespace tilescope::sim {

inline void notePrint(Printed& printed, const std::string& format, std::span<const uint64_t> integers) {
  uint64_t digest = std::hash<std::string>{}(format);
  for (const uint64_t integer : integers) digest = randomBits(digest, integer);
  ++printed.calls;
  printed.digest += digest;
}

} // namespace tilescope::sim
