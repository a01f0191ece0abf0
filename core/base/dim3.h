#pragma once

#include <array>
#include <cstdint>

namespace tilescope {

/// A grid or block shape: x, y, z.
using Dim3 = std::array<int64_t, 3>;

constexpr int warpSize = 32;
constexpr int maxBlockThreads = 1024;

inline int64_t volume(const Dim3& shape) { return shape[0] * shape[1] * shape[2]; }

} // namespace tilescope
