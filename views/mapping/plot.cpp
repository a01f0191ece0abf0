#include "views/mapping/plot.h"

#include "core/mapping/highlight.h"
#include "core/mapping/overview.h"
#include "views/common/theme.h"

#include <QPainter>

#include <cmath>

namespace tilescope::views {
namespace {

using mapping::Division;
using mapping::Rectangle;

/// Smaller squares have no lines between them.
constexpr double leastRuledSquare = 5;

void drawGround(QPainter& painter, const Plot& plot, const MappingColours& colours) {
  for (const auto& [ground, squares] : plot.ground)
    if (ground == Division::Accessed)
      painter.fillRect(plot.boxOf(squares), colours.ground);
    else if (ground == Division::Padding)
      painter.fillRect(plot.boxOf(squares), QBrush(currentTheme().wash(colours.hue, 0.6), Qt::BDiagPattern));
  for (const auto& [isOdd, squares] : plot.shaded) painter.fillRect(plot.boxOf(squares), colours.shade);
}

void drawRules(QPainter& painter, const Plot& plot, const MappingColours& colours) {
  for (const auto& [ground, squares] : plot.ground) {
    if (ground == Division::Padding) continue;
    const QRectF box = plot.boxOf(squares);
    if (plot.square < leastRuledSquare) {
      painter.setPen(colours.ground);
      if (ground == Division::Untouched) painter.drawRect(box.adjusted(0, 0, -1, -1));
      continue;
    }
    // Translucent lines would be softer, but take most of a frame's time.
    const QColor rule = ground == Division::Untouched ? colours.ground : colours.paper;
    const int first = ground == Division::Untouched ? 0 : 1;
    for (int column = first; column <= squares.width; ++column)
      painter.fillRect(QRectF(box.left() + column * plot.square - 1, box.top(), 1, box.height()), rule);
    for (int row = first; row <= squares.height; ++row)
      painter.fillRect(QRectF(box.left(), box.top() + row * plot.square - 1, box.width(), 1), rule);
  }
}

/// What must stay visible however small the squares are.
QRectF atLeast(QRectF box, double side) {
  const double wider = std::ceil(std::max(side - box.width(), 0.0) / 2);
  const double taller = std::ceil(std::max(side - box.height(), 0.0) / 2);
  return box.adjusted(-wider, -taller, wider, taller);
}

void drawDots(QPainter& painter, const Plot& plot, const Rectangle& squares, const QColor& colour) {
  const double margin = std::floor(plot.square / leastRuledSquare);
  for (int at = 0; at < squares.width * squares.height; ++at) {
    const QRectF box = plot.boxOf({squares.left + at % squares.width, squares.top + at / squares.width, 1, 1});
    painter.fillRect(box.adjusted(margin, margin, -margin - 1, -margin - 1), colour);
  }
}

/// Where a related element is the thread's own, both show: a few are dark with a yellow rim, and many the other way.
void drawRelated(QPainter& painter, const Plot& plot, const mapping::Regions& regions, const MappingColours& colours) {
  constexpr int fewElements = 8;
  constexpr size_t fewRegions = 16;
  // The line between two squares lies in the first.
  const double rim = plot.square < 8 ? 1 : 2, before = plot.square < leastRuledSquare ? rim : rim + 1;
  for (const bool ofThread : {false, true})
    for (const auto& [marks, squares] : regions) {
      if ((marks & mapping::Related) == 0 || ((marks & mapping::OfThread) != 0) != ofThread) continue;
      const int elements = squares.width * squares.height;
      const QRectF box =
          atLeast(plot.boxOf(squares), elements == 1 && !ofThread && regions.size() < fewRegions ? 5 : 2);
      if (!ofThread) {
        painter.fillRect(box, marks == mapping::Related ? colours.relatedElsewhere : colours.related);
        continue;
      }
      const bool areFew = elements < fewElements;
      painter.fillRect(box.adjusted(-before, -before, rim, rim), areFew ? colours.related : colours.thread);
      painter.fillRect(box, areFew ? colours.thread : colours.related);
    }
}

void drawMarks(QPainter& painter, const Plot& plot, const mapping::Regions& regions, const MappingColours& colours) {
  for (const auto& [marks, squares] : regions)
    if (marks != mapping::Related) painter.fillRect(plot.boxOf(squares), colours.ofMarks(marks));
  for (const auto& [marks, squares] : regions)
    if ((marks & mapping::OfThread) != 0)
      painter.fillRect(atLeast(plot.boxOf(squares), 2), colours.thread);
    else if ((marks & mapping::Related) != 0 && plot.kind == Plot::Kind::Threads)
      drawDots(painter, plot, squares, colours.related);
  if (plot.kind != Plot::Kind::Threads) drawRelated(painter, plot, regions, colours);
}

void drawRing(QPainter& painter, const Plot& plot, const MappingColours& colours) {
  const QRectF box = atLeast(plot.boxOf(*plot.ringed), 3);
  if (plot.side == Side::Tiles) painter.fillRect(box, colours.thread);
  painter.setRenderHint(QPainter::Antialiasing);
  const double radius = std::max(box.width() * 0.72 + 2, 7.0);
  for (const QPen& pen : {QPen(colours.paper, 4), QPen(colours.ink, 1.8)}) {
    painter.setPen(pen);
    painter.drawEllipse(box.center(), radius, radius);
  }
  painter.setRenderHint(QPainter::Antialiasing, false);
}

} // namespace

MappingColours::MappingColours(Side side) {
  const Theme theme = currentTheme();
  const bool isDark = theme.paper.lightness() < 128;
  paper = theme.paper;
  ground = theme.wash(theme.muted, isDark ? 0.2 : 0.15);
  shade = theme.wash(theme.muted, isDark ? 0.32 : 0.28);
  cut = theme.wash(theme.text, isDark ? 0.6 : 0.75);
  ink = theme.text;
  related = isDark ? 0xf2b824 : 0xffc21f;
  relatedElsewhere = theme.wash(related, isDark ? 0.5 : 0.45);
  hue = side == Side::Cuda ? theme.accent : theme.good;
  blockEver = theme.wash(hue, isDark ? 0.26 : 0.2);
  block = theme.wash(hue, side == Side::Cuda ? 0.42 : 0.55);
  warp = theme.wash(hue, 0.8);
  thread = isDark ? QColor(Qt::white) : hue.darker(260);
}

QColor MappingColours::ofMarks(int marks) const {
  if ((marks & mapping::OfThread) != 0) return thread;
  if ((marks & mapping::OfWarp) != 0) return warp;
  return (marks & mapping::OfBlock) != 0 ? block : blockEver;
}

QRectF Plot::boxOf(const Rectangle& squares) const {
  const auto cornerOf = [this](int x, int y) {
    return QPointF(std::round(place.left + x * square), std::round(place.top + y * square));
  };
  return {cornerOf(squares.left, squares.top), cornerOf(squares.left + squares.width, squares.top + squares.height)};
}

QRectF Plot::boxOf(int cell) const {
  const mapping::Point at = place.sheet.squareOf(cell / columns, cell % columns);
  return boxOf({at.x, at.y, 1, 1});
}

std::optional<int> Plot::cellAt(const QPointF& point) const {
  // A pixel belongs to the square that covers its middle.
  const auto squareAt = [this](double offset) { return static_cast<int>(std::floor(offset / square)); };
  const auto position = place.sheet.positionAt(
      {squareAt(std::floor(point.x()) + 0.5 - place.left), squareAt(std::floor(point.y()) + 0.5 - place.top)});
  if (!position || position->x >= columns || position->y * columns + position->x >= count) return std::nullopt;
  return position->y * columns + position->x;
}

void Plot::draw(QPainter& painter, double arrival) const {
  const MappingColours colours(side);
  drawGround(painter, *this, colours);
  if (arrival < 1) {
    painter.setOpacity(1 - arrival * arrival);
    drawMarks(painter, *this, fading, colours);
  }
  painter.setOpacity(arrival);
  drawMarks(painter, *this, lit, colours);
  painter.setOpacity(1);
  drawRules(painter, *this, colours);
  for (const Rectangle& edge : cuts) painter.fillRect(boxOf(edge).adjusted(-1, -1, 0, 0), colours.cut);
  if (ringed) drawRing(painter, *this, colours);
}

} // namespace tilescope::views
