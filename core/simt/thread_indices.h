#pragma once

#include "core/simt/builder.h"

#include <map>

namespace tilescope::simt {

/// Computes in 32 bits what is only wanted in 32: `(int)((long)a * b + c)` becomes `a * b + c`. OpenCL's indices are
/// 64 bits wide, and most kernels cut them at once.
void narrowTruncatedSums(Kernel& kernel);

/// Finds `blockIdx * blockDim + threadIdx` along one dimension in each sum, however its terms are ordered, grouped and
/// named, and leaves in its place an `add` without operands. Gives the dimension for the result of each of those.
/// The kernel is then only fit to be printed.
std::map<ValueId, int> extractLinearIndices(Kernel& kernel);

/// Appends the ops behind such an index, as an i32 or an i64, but the last: that `add` is returned.
Op expandLinearIndex(Builder builder, int dimension, ScalarType type);

} // namespace tilescope::simt
