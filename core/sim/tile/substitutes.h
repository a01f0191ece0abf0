#pragma once

#include "core/sim/tile/tile_launcher.h"

// The scratch memory that a launcher passes beside an array or in its place: planes, and copies of bins.

namespace tilescope::sim::tiles {

/// Even a small launch replicates its bins, so that the check sees it.
constexpr int simulatedCopies = 3;

int64_t elementsOf(const BoundArgument& array);

/// As the launcher's `_has_fast_tensor_cores`. `architecture` is 90 for sm_90.
bool hasFastTensorCores(int architecture);

/// Whether the launcher's `_aligned` copies an operand of `work` multiply-adds, whose elements have two bytes.
bool copiesToAlignedRows(const BoundArgument& operand, LaunchInteger work);

/// Whether the launcher's `_split` finds the planes worth their cost. `bound` is for the split program.
bool planesPay(const tile::Program& program, const BoundLaunch& bound, LaunchInteger work);

/// How many copies the launcher's `_replicated` makes.
int64_t copiesFor(int64_t bins, LaunchInteger additions);

/// Call it once the Array arguments and the counts of copies are bound.
void bindSubstitutes(const tile::Program& program, BoundLaunch& bound);

/// Adds the copies of each replicated array to the array, as the launcher does after the kernel.
void addUpCopies(const tile::Program& program, BoundLaunch& bound);

} // namespace tilescope::sim::tiles
