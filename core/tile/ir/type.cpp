#include "core/tile/ir/type.h"

namespace tilescope::tile {

std::string_view ctName(DType dtype) {
  return dtype.isUnsigned ? info(dtype.scalar).ctUnsigned : info(dtype.scalar).ct;
}

int64_t elementCount(const Shape& shape) {
  int64_t count = 1;
  for (const Dim& dim : shape) count *= dim.extent;
  return count;
}

std::optional<Shape> broadcastShapes(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcastShapes(b, a);
  Shape result = a;
  for (size_t at = 0; at < b.size(); ++at) {
    Dim& dim = result[a.size() - b.size() + at];
    if (dim.extent == 1)
      dim = b[at];
    else if (b[at].extent != 1 && b[at] != dim)
      return std::nullopt;
  }
  return result;
}

} // namespace tilescope::tile
