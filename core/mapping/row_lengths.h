#pragma once

#include "core/sim/launch/launch.h"
#include "core/simt/kernel.h"

namespace tilescope::mapping {

/// The lengths of an array's rows that its indices suggest, in bytes, or 0. `A[row * K + k]` suggests `K` elements.
struct RowLengths {
  int64_t byArgument = 0; ///< The least stride that depends on an argument.
  int64_t byConstant = 0; ///< The least other stride that is long enough to be a row's.

  int64_t likeliest() const { return byArgument != 0 ? byArgument : byConstant; }
};

RowLengths rowLengthsOf(const simt::Kernel& kernel, const sim::Launch& launch, int buffer);

/// For each buffer of a kernel, the extents that it is declared with, if it is a shared array.
using SharedShapes = std::vector<std::vector<int64_t>>;

/// The bytes in a row of a shared array: as it is declared, or else as it is indexed. 0 if it has one dimension.
int64_t sharedRowBytes(const simt::Kernel& kernel, const sim::Launch& launch, const SharedShapes& shapes, int buffer);

} // namespace tilescope::mapping
