#include "views/tiles/cover_view.h"

#include "views/common/theme.h"

#include <QPainter>

#include <cmath>

namespace tilescope::views {
namespace {

using graph::Cover;

constexpr double gap = 8;
constexpr size_t mostCovers = 9;

int64_t tilesAlong(const Cover& cover, int dimension) {
  return (cover.extents[dimension] + cover.tileExtents[dimension] - 1) / cover.tileExtents[dimension];
}

bool isRow(const Cover& cover) { return cover.extents[0] == 1 && cover.tileExtents[0] == 1; }

QString sizeText(const Cover& cover, int64_t rows, int64_t columns) {
  return isRow(cover) ? QString::number(columns) : QString("%1x%2").arg(rows).arg(columns);
}

/// Draws the tiles in `whole`, which reaches to the end of the last one.
void drawTiles(QPainter& painter, const Cover& cover, const QRectF& whole) {
  const Theme theme = currentTheme();
  const QSizeF tile(whole.width() / tilesAlong(cover, 1), whole.height() / tilesAlong(cover, 0));
  const QRectF array(whole.topLeft(), QSizeF(tile.width() * cover.extents[1] / cover.tileExtents[1],
                                             tile.height() * cover.extents[0] / cover.tileExtents[0]));
  const QRectF first(whole.topLeft(), tile);
  const QRectF visited(whole.topLeft(), QSizeF(cover.isLooped[1] ? whole.width() : tile.width(),
                                               cover.isLooped[0] ? whole.height() : tile.height()));
  painter.fillRect(whole, QBrush(theme.wash(theme.comment, 0.6), Qt::BDiagPattern));
  painter.fillRect(array, theme.panel);
  painter.fillRect(visited & array, theme.wash(theme.accent, 0.25));
  painter.fillRect(first & array, theme.wash(theme.accent, 0.7));
  painter.setPen(theme.comment);
  painter.drawRect(whole);
  for (int64_t column = 1; tile.width() >= 3 && column < tilesAlong(cover, 1); ++column)
    painter.drawLine(QLineF(whole.topLeft(), whole.bottomLeft()).translated(column * tile.width(), 0));
  for (int64_t row = 1; tile.height() >= 3 && row < tilesAlong(cover, 0); ++row)
    painter.drawLine(QLineF(whole.topLeft(), whole.topRight()).translated(0, row * tile.height()));
  painter.setPen(QPen(theme.text, 1.5));
  painter.drawRect(array);
}

} // namespace

CoverView::CoverView(QWidget* parent) : Canvas("Tiles over their arrays", parent) {}

void CoverView::setCovers(std::vector<Cover> covers, QString note) {
  covers_ = std::move(covers);
  lit_.assign(covers_.size(), false);
  note_ = std::move(note);
  setAccessibleDescription(note_);
  update();
}

void CoverView::light(const std::function<bool(const std::vector<int>&)>& isLit) {
  for (size_t place = 0; place < covers_.size(); ++place) lit_[place] = isLit(covers_[place].lines);
  update();
}

void CoverView::draw(QPainter& painter) {
  const double line = painter.fontMetrics().height();
  const QRectF all = QRectF(rect()).adjusted(gap, gap / 2, -gap, -3);
  if (covers_.empty()) {
    painter.setFont(QFont());
    painter.setPen(currentTheme().muted);
    return painter.drawText(all.adjusted(gap, 0, -gap, 0), Qt::AlignVCenter | Qt::TextWordWrap, note_);
  }
  const int count = std::min(covers_.size(), mostCovers);
  const bool areRows = std::ranges::all_of(covers_, isRow);
  const int squareColumns = std::lround(std::sqrt(count * all.width() / std::max(all.height() - 5 * line, line)));
  const int columns = areRows ? (count + 3) / 4 : std::clamp(squareColumns, 1, count);
  const int rows = (count + columns - 1) / columns;
  const QSizeF room(all.width() / columns,
                    std::min((all.height() - 2 * line) / rows, areRows ? 5.5 * line : all.height()));
  for (int place = 0; place < count; ++place) {
    const int row = place / columns;
    drawCover(painter, place, {all.topLeft() + QPointF(room.width() * (place % columns), room.height() * row), room});
  }
  const Theme theme = currentTheme();
  drawKey(painter, {all.left(), all.bottom() - 2 * line, all.width(), line},
          {{theme.wash(theme.accent, 0.7), "the block's first tile"},
           {theme.wash(theme.accent, 0.25), "tiles of later iterations"},
           {{theme.comment, Qt::BDiagPattern}, "padding"}});
  const QString more =
      count < std::ssize(covers_) ? QString("The first %1 of %2. ").arg(count).arg(covers_.size()) : "";
  drawLabel(painter, {all.left(), all.bottom() - line, all.width(), line}, more + note_, theme.muted);
}

void CoverView::drawCover(QPainter& painter, int place, const QRectF& room) {
  const Theme theme = currentTheme();
  const Cover& cover = covers_[place];
  const double line = painter.fontMetrics().height();
  const QString title =
      toQt(cover.verb + " " + cover.array) + ": " + sizeText(cover, cover.extents[0], cover.extents[1]);
  const QString tiles = sizeText(cover, tilesAlong(cover, 0), tilesAlong(cover, 1)) + " of " + toQt(cover.tile);
  const QRectF inner = room.adjusted(4, 2, -gap, -gap);
  const int captions = isRow(cover) ? 1 : 2;
  if (lit_[place])
    painter.fillRect(QRectF(room.topLeft(), QSizeF(room.width() - gap, captions * line + 2)), theme.link);
  drawLabel(painter, {inner.left(), inner.top(), inner.width(), line}, title, theme.text);
  drawLabel(painter, {inner.left(), inner.top() + (captions - 1) * line, inner.width(), line}, "tiles: " + tiles,
            theme.muted, isRow(cover) ? Qt::AlignRight : Qt::AlignLeft);

  const QRectF space = inner.adjusted(0, captions * line + 2, 0, 0);
  QSizeF size(tilesAlong(cover, 1) * cover.tileExtents[1], tilesAlong(cover, 0) * cover.tileExtents[0]);
  size = size.scaled(space.size(), Qt::KeepAspectRatio).expandedTo({2.5 * line, 2.5 * line});
  if (isRow(cover)) size.setWidth(space.width());
  drawTiles(painter, cover, {space.topLeft(), size.boundedTo(space.size())});
  addSpot({room, title + " elements, in " + tiles + " tiles", place});
}

} // namespace tilescope::views
