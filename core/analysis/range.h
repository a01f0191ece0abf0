#pragma once

#include "core/simt/kernel.h"

namespace tilescope::analysis {

/// Wide enough for the product of two 64-bit bounds.
using Wide = __int128;

/// The inclusive bounds of an integer read as signed; a bool lies in [0, 1].
struct Range {
  Wide low = 0;
  Wide high = 0;

  static Range of(ScalarType type);
  bool within(const Range& other) const { return low >= other.low && high <= other.high; }
  bool isNonNegative() const { return low >= 0; }
  bool excludesZero() const { return low > 0 || high < 0; }
  Range unite(const Range& other) const;
  /// Exact arithmetic, as long as the bounds of a product's factors fit 64 bits.
  Range operator+(const Range& other) const { return {low + other.low, high + other.high}; }
  Range operator-(const Range& other) const { return {low - other.high, high - other.low}; }
  Range operator*(const Range& other) const;
};

/// The range of an arithmetic op's integer result, from those of its operands.
Range rangeOfResult(const simt::Body& body, const simt::Op& op, const std::vector<Range>& operands);

} // namespace tilescope::analysis
