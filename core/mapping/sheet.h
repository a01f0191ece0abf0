#pragma once

#include <cstdint>
#include <optional>

namespace tilescope::mapping {

struct Point {
  int x = 0;
  int y = 0;

  bool operator==(const Point&) const = default;
};

/// How a matrix lies on a grid of squares. Long rows run over several lines, with an empty line between rows. A tall
/// matrix is cut into strips, which stand side by side.
class Sheet {
public:
  Sheet() = default;
  Sheet(int rows, int columns, int longestLine, int tallestStrip);

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  int lineLength() const { return lineLength_; }
  bool wrapsRows() const { return lineLength_ < columns_; }
  int strips() const { return (rows_ + rowsInStrip_ - 1) / rowsInStrip_; }
  int width() const { return strips() * (lineLength_ + 1) - 1; }
  int height() const { return rowsInStrip_ * linesInRow_ - (wrapsRows() ? 1 : 0); }

  Point squareOf(int row, int column) const {
    return {row / rowsInStrip_ * (lineLength_ + 1) + column % lineLength_,
            row % rowsInStrip_ * linesInRow_ + column / lineLength_};
  }
  /// The column and the row that lie on a square, as x and y.
  std::optional<Point> positionAt(Point square) const;

private:
  int rows_ = 1;
  int columns_ = 1;
  int lineLength_ = 1;
  int linesInRow_ = 1; ///< With the empty one.
  int rowsInStrip_ = 1;
};

} // namespace tilescope::mapping
