#pragma once

#include "core/mapping/focus.h"

namespace tilescope::mapping {

/// How one side of the picture divides an array.
struct Division {
  enum Ground : uint8_t { Outside, Accessed, Untouched, Padding };

  std::vector<uint8_t> ground;
  /// From 1: the block that most often writes the element, or reads an input; or a number for its tile. 0 if there is
  /// none.
  std::vector<int32_t> owners;
};

/// An array with room for the padding of its tiles, which is cut off at twice the array's size.
struct DividedArray {
  int rows = 1;
  int columns = 1;
  Division blocks;
  Division tiles;
};

/// A mapping, with all of its picture that does not depend on the focus.
struct Overview {
  Mapping mapping;
  std::vector<DividedArray> arrays;
  std::optional<Product> product;
  Focus first;
  std::string change;
};

Overview overviewOf(Mapping mapping);

} // namespace tilescope::mapping
