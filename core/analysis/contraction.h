#pragma once

#include "core/simt/kernel.h"

namespace tilescope::analysis {

/// The axes of a matrix product's result: one operand varies along `rows` and not `columns`, the other the reverse.
struct ProductAxes {
  int rows;
  int columns;
  ScalarType operandType;
};

/// The axes that suit every `contract` in the kernel; nothing if it has none, or no pair of parallel axes does.
std::optional<ProductAxes> productAxes(const simt::Kernel& kernel);

} // namespace tilescope::analysis
