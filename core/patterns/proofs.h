#pragma once

#include "core/patterns/pattern.h"

#include <optional>

namespace tilescope::patterns {

/// What lifting has proved of a kernel, however its source spells it. Each fact has its place in the source.
struct Proofs {
  /// A sum over one index of the products of a row's and a column's elements.
  std::optional<SourceRange> contraction;
  /// Its operands are plain matrices: no window slides over either, as a convolution's does.
  bool isOfMatrices = false;
  /// An exponential of one contraction, which is a factor of another.
  std::optional<SourceRange> exponentialBetween;
  /// A maximum that the loop round both of those carries along.
  std::optional<SourceRange> runningMaximum;
};

/// Reads them off a kernel as the last lifting pass left it.
Proofs proofsOf(const simt::Kernel& lifted);

/// As for the source alone, but each proof is evidence for its archetype and rules out those that it contradicts.
Recognition recognise(const simt::Kernel& kernel, const Proofs& proofs);

} // namespace tilescope::patterns
