#include "core/simt/fragments.h"

#include "core/base/diagnostic.h"

#include <algorithm>

namespace tilescope::simt {

int Fragment::positionOf(int lane, int value) const {
  const int block = value / run;
  const int row = block % (rows / 8) * 8 + lane / 4;
  return row * columns + (block / (rows / 8) * 4 + lane % 4) * run + value % run;
}

WarpProduct productOf(const Op& op, ScalarType factor, int rows) {
  const std::span<const ValueId> values = std::span(op.operands).subspan(3);
  const auto sums = static_cast<int>(op.results.size());
  const int factors = static_cast<int>(values.size()) - sums;
  const int columns = rows > 0 ? sums * warpSize / rows : 0;
  const int depth = columns > 0 ? factors * warpSize / (rows + columns) : 0;
  const int run = std::max(1, 4 / byteSize(factor));
  if (depth == 0 || rows % 8 != 0 || columns % 8 != 0 || depth % (4 * run) != 0)
    throw InternalError("the operands of a warp_mma make no matrices");
  const size_t ofA = rows * depth / warpSize;
  return {{rows, depth, run, values.first(ofA)},
          {columns, depth, run, values.subspan(ofA, factors - ofA)},
          {rows, columns, 2, values.last(sums)}};
}

} // namespace tilescope::simt
