#pragma once

#include <cstdint>

namespace tilescope::sim {

/// Element `position` of the SplitMix64 sequence of a scrambled seed: the same on every machine, and in any order.
constexpr uint64_t randomBits(uint64_t seed, uint64_t position) {
  const auto mix = [](uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  };
  return mix(mix(seed) + (position + 1) * 0x9e3779b97f4a7c15);
}

} // namespace tilescope::sim
