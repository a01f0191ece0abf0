#pragma once

#include "core/simt/kernel.h"

namespace tilescope::analysis {

std::optional<simt::ValueId> maskOf(const simt::Op& contract);

/// The axes of a kernel's last matrix product: one operand varies along `rows` and not `columns`, the other the
/// reverse.
struct ProductAxes {
  int rows;
  int columns;
  ScalarType operandType;
  int depth;
  /// With just these in the tile, both operands of every product in the kernel are matrices.
  simt::AxisSet tiled;
  simt::AxisSet sides; ///< Those that are the rows or columns of some product.
  int count = 0;
  bool hasHalves = false; ///< Some product is of 16-bit operands.
  bool hasMask = false;
};

/// Nothing if the kernel has no `contract`, or no choice of axes suits them all.
std::optional<ProductAxes> productAxes(const simt::Kernel& kernel);

} // namespace tilescope::analysis
