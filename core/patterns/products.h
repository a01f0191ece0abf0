#pragma once

#include "core/patterns/accumulations.h"

namespace tilescope::patterns {

/// The loads that a value is a copy of, but for casts, repacking, its sign and a factor that is no data.
struct Elements {
  std::vector<const Access*> nearest; ///< From shared or global memory.
  std::vector<const Access*> global;  ///< Those, or what was staged for them.

  bool isStaged() const { return !nearest.empty() && nearest.front()->isShared(); }
};

Elements elementsOf(const Flow& flow, ValueId value);

/// An accumulation of `a * b`, each of which is a loaded element.
struct Product {
  const Accumulation* sum = nullptr;
  std::array<Elements, 2> factors;
  bool hasTwoFreeIndices = false; ///< Each factor has a coordinate of the grid that the other lacks.
};

std::vector<Product> findProducts(const Flow& flow, const Indexing& indexing, const std::vector<Accumulation>& sums);

/// The multiplications of which the value is a sum: both of those in `a * b + c * d`.
std::vector<const simt::Op*> multipliesIn(const Flow& flow, ValueId value);

} // namespace tilescope::patterns
