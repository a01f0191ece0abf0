#pragma once

#include "core/simt/kernel.h"

#include <set>

namespace tilescope::sim {

/// What a scalar parameter, or the elements loaded from an array, go on to decide. It guides guesses and proves
/// nothing.
struct Use {
  enum Flag : unsigned {
    Address = 1,
    Scatter = 2, ///< The address of a plain global store.
    LoopBound = 4,
    Equality = 8,   ///< It is tested for equality.
    Order = 16,     ///< It is compared with less or greater.
    Remainder = 32, ///< Its signed remainder is an address.
    Amount = 64,    ///< A divisor, a shift or a lane.
    Clamp = 128,    ///< It meets a float minimum or maximum.
    Counter = 256   ///< Of an array: the old value of an atomic on it is used.
  };

  unsigned flags = 0;
  int64_t capacity = INT64_MAX; ///< The fewest elements among the arrays of known size that it indexes.

  bool any(unsigned wanted) const { return (flags & wanted) != 0; }
  bool operator==(const Use&) const = default;
};

struct ParameterUse : Use {
  int loads = 0;
  ScalarType element = ScalarType::I8; ///< As declared, or as loaded where that says no more than "bytes".
  int accessBytes = 1;                 ///< Of the widest element accessed.
};

struct KernelUses {
  std::vector<ParameterUse> parameters;
  std::array<bool, 3> blockIndex{};    ///< The dimensions of blockIdx that are read.
  std::set<int> testedPointers;        ///< The parameters that are tested for null.
  std::set<int64_t> comparedConstants; ///< What scalar parameters are tested for equality with.
};

/// `knownBytes` has the size of each parameter's array, where that is settled.
KernelUses findUses(const simt::Kernel& kernel, const std::vector<std::optional<int64_t>>& knownBytes);

} // namespace tilescope::sim
