#include "core/mapping/sheet.h"

#include <algorithm>

namespace tilescope::mapping {

Sheet::Sheet(int rows, int columns, int longestLine, int tallestStrip)
    : rows_(rows), columns_(columns), lineLength_(std::min(columns, longestLine)),
      linesInRow_(wrapsRows() ? (columns + lineLength_ - 1) / lineLength_ + 1 : 1),
      rowsInStrip_(std::clamp(tallestStrip / linesInRow_, 1, rows)) {}

std::optional<Point> Sheet::positionAt(Point square) const {
  if (square.x < 0 || square.y < 0) return std::nullopt;
  const Point position{square.y % linesInRow_ * lineLength_ + square.x % (lineLength_ + 1),
                       square.x / (lineLength_ + 1) * rowsInStrip_ + square.y / linesInRow_};
  const bool isInside = position.x < columns_ && position.y < rows_ && squareOf(position.y, position.x) == square;
  return isInside ? std::optional(position) : std::nullopt;
}

} // namespace tilescope::mapping
