#pragma once

#include "core/base/scalar_type.h"

#include <string>
#include <vector>

namespace tilescope::tile {

struct DType {
  ScalarType scalar = ScalarType::I32;
  bool isUnsigned = false; ///< Only for i8 to i64.

  bool operator==(const DType&) const = default;
};

constexpr DType boolType{ScalarType::I1};
constexpr DType int32Type{ScalarType::I32};

/// Its name in `cuda.tile`: "uint32".
std::string_view ctName(DType dtype);

struct Dim {
  int64_t extent = 1; ///< A power of two.
  std::string name;   ///< The constant argument that holds the extent, if one does: "TILE".
  /// The launcher fits the constant to the arguments, so `extent` is only an example, and above 1.
  bool isFitted = false;

  bool operator==(const Dim& other) const {
    return extent == other.extent && (name == other.name || (!isFitted && !other.isFitted));
  }
};

/// Empty for a scalar.
using Shape = std::vector<Dim>;

int64_t elementCount(const Shape& shape);
/// By NumPy's rule; nothing if they do not fit.
std::optional<Shape> broadcastShapes(const Shape& a, const Shape& b);

struct Type {
  DType dtype;
  Shape shape;
  int windowRank = 0; ///< Above zero for a window on an array, which has no shape and is only loaded from or stored to.

  bool operator==(const Type&) const = default;
};

} // namespace tilescope::tile
