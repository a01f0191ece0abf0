#pragma once

#include <cmath>

namespace tilescope::sim {

/// As on the GPU, NaN is ignored and -0 is below +0.
inline double least(double a, double b) { return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b; }

} // namespace tilescope::sim
