#pragma once

#include "core/mapping/sheet.h"

#include <algorithm>
#include <vector>

namespace tilescope::mapping {

/// Squares of a sheet. An edge has no width or no height.
struct Rectangle {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;

  bool operator==(const Rectangle&) const = default;
};

/// Rectangles, each with the number that all its squares have.
using Regions = std::vector<std::pair<int32_t, Rectangle>>;

/// A number on each square of a sheet. It turns them into the few shapes that a picture needs.
class Raster {
public:
  /// `numbers` are those of a matrix with rows of `columns`. Other squares have 0.
  template <class Number>
  Raster(const Sheet& sheet, const std::vector<Number>& numbers, int columns)
      : sheet_(sheet), values_(static_cast<size_t>(sheet.width()) * sheet.height()) {
    for (int first = 0; first < std::ssize(numbers); first += columns)
      for (int column = 0; column < columns && first + column < std::ssize(numbers); column += sheet.lineLength()) {
        const Point square = sheet.squareOf(first / columns, column);
        const auto count =
            std::min<int64_t>({sheet.lineLength(), columns - column, std::ssize(numbers) - first - column});
        std::copy_n(numbers.begin() + first + column, count,
                    values_.begin() + int64_t{square.y} * sheet.width() + square.x);
      }
  }

  /// Of the squares that are not 0.
  Regions regions() const;
  /// The edges between squares with different numbers.
  std::vector<Rectangle> borders() const;

private:
  Sheet sheet_;
  std::vector<int32_t> values_;
};

} // namespace tilescope::mapping
