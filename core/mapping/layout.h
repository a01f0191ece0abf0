#pragma once

#include "core/mapping/focus.h"
#include "core/mapping/sheet.h"

namespace tilescope::mapping {

/// A matrix that is to be drawn below its label.
struct Figure {
  int rows = 1;
  int columns = 1;
  double labelWidth = 0;
  double leastLabelWidth = 0; ///< What it needs even where there is little room.
};

struct Room {
  double width = 0;
  double height = 0;
  double labelHeight = 0;
  double gap = 0;
  double largestSquare = 24;
};

struct Layout {
  struct Place {
    Sheet sheet;
    double left = 0; ///< Of the first square. The label stands above it.
    double top = 0;
    double labelWidth = 0; ///< That there is room for.
  };

  double square = 0; ///< The side of every element.
  std::vector<Place> places;
  double merit = 0; ///< The same, weighed by how well the figures keep their shapes and their places.
};

/// Arranges the figures in the middle of the room, in their order and at one scale that is as large as fits. A matrix
/// keeps its shape unless its elements would be too small to see. The figures of a product stand as in a textbook:
/// the left factor beside the result, and the right one above it.
Layout layOut(const std::vector<Figure>& figures, const Room& room, const std::optional<Product>& product = {});

} // namespace tilescope::mapping
