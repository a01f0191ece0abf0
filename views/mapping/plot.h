#pragma once

#include "core/mapping/layout.h"
#include "core/mapping/raster.h"

#include <QColor>
#include <QRectF>

class QPainter;

namespace tilescope::views {

enum class Side { Cuda, Tiles };

/// Blue is for threads, green for tiles, and yellow for what depends on what.
struct MappingColours {
  explicit MappingColours(Side side);

  /// For the marks of core/mapping/highlight.h, but for Related.
  QColor ofMarks(int marks) const;

  QColor paper, ground, shade, cut, ink, related, relatedElsewhere, hue;
  QColor blockEver, block, warp, thread;
};

/// A matrix of squares in the Mapping picture: an array, the blocks of a grid, or the threads of a block.
struct Plot {
  enum class Kind { Array, Grid, Threads };

  Side side = Side::Cuda;
  Kind kind = Kind::Array;
  int array = -1;
  QString title;
  QString detail;
  int columns = 1; ///< Without padding, as is the count.
  int count = 1;

  mapping::Layout::Place place;
  double square = 1;
  mapping::Regions ground;
  std::vector<mapping::Rectangle> cuts;
  mapping::Regions shaded;
  mapping::Regions lit;
  mapping::Regions fading; ///< What was lit before.
  std::optional<int> ringed;

  QRectF boxOf(const mapping::Rectangle& squares) const;
  QRectF boxOf(int cell) const;
  std::optional<int> cellAt(const QPointF& point) const;
  /// `arrival` goes from 0 to 1 as `lit` takes the place of `fading`.
  void draw(QPainter& painter, double arrival) const;
};

} // namespace tilescope::views
