#pragma once

#include "core/base/scalar_type.h"

#include <bit>
#include <cmath>

namespace tilescope::sim {

/// a * b + c, for values of `type`. Rounding the result to `type` gives what one rounding of the exact value would.
inline double fusedMultiplyAdd(ScalarType type, double a, double b, double c) {
  if (type == ScalarType::F64) return std::fma(a, b, c);
  // The product is exact. An inexact sum goes to its odd neighbour, which is no tie in a narrower type.
  const double product = a * b, sum = product + c;
  const double lost = std::fabs(product) < std::fabs(c) ? product - (sum - c) : c - (sum - product);
  if (lost == 0 || !std::isfinite(sum) || (std::bit_cast<uint64_t>(sum) & 1) != 0) return sum;
  return std::nextafter(sum, lost > 0 ? INFINITY : -INFINITY);
}

} // namespace tilescope::sim
