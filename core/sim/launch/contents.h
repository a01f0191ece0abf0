#pragma once

#include "core/base/scalar_type.h"
#include "core/sim/launch/rule.h"

#include <span>
#include <vector>

namespace tilescope::sim {

/// An endless sequence of elements, of which an array takes as many as it needs.
struct Contents {
  enum class Kind {
    Fill,        ///< `first`, as bits.
    Reals,       ///< Uniform from `low` to `high`.
    Integers,    ///< Uniform from `first` to `first + span`, both included.
    Offsets,     ///< From 0, never falling, and `span` apart on average.
    Permutation, ///< No two are alike, and each is near its position.
    Sorted,      ///< Half the position: rising, and as links all lead to 0.
    ByRule       ///< What `rule` gives, cut to the type's width.
  };

  Kind kind = Kind::Fill;
  ScalarType type = ScalarType::I8;
  uint64_t seed = 0;
  uint64_t first = 0;
  uint64_t span = 0;
  double low = 0;
  double high = 0;
  bool favoursSmall = false; ///< Half of the elements are 0 to 3 instead, so that tests for equality go both ways.

  bool hasOutliers = false; ///< One real in eight is four times as large, so that clamps and thresholds act.
  Rule rule;

  bool operator==(const Contents&) const = default;
};

/// Appends elements until the memory has at least `bytes`.
void extendContents(std::vector<uint8_t>& memory, const Contents& contents, int64_t bytes);
/// The part of an array that starts at `offset` bytes, which is at an element's start.
void fillContents(std::span<uint8_t> part, const Contents& contents, uint64_t offset);

} // namespace tilescope::sim
