#pragma once

#include "core/patterns/lineage.h"

namespace tilescope::patterns {

/// `a * c + b * s` or `a * c - b * s`: half of a product of complex numbers, which turns the point (a, b).
struct Rotation {
  const simt::Op* op = nullptr;
  std::array<std::array<ValueId, 2>, 2> products{};
  bool isWhole = false; ///< The other half is there too.
};

std::vector<Rotation> findRotations(const Flow& flow, const Lineage& lineage);
/// Each difference of two values of data whose sum is computed too.
std::vector<const simt::Op*> findButterflies(const Flow& flow, const Lineage& lineage);

} // namespace tilescope::patterns
