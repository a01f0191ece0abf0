#include "views/memory/heatmap_view.h"

#include "views/common/theme.h"

#include <QPainter>

#include <cmath>

namespace tilescope::views {
namespace {

using heatmap::Heatmap;

constexpr double gap = 8;
constexpr double tallestRow = 26;

/// On whole pixels, so that cells neither blur nor leave seams.
QRectF boxOf(const Heatmap& map, const QRectF& plot, double column, double width, int row, int rows = 1) {
  const auto x = [&](double at) { return std::round(plot.left() + plot.width() * at / map.columns); };
  const auto y = [&](double at) { return std::round(plot.top() + plot.height() * at / map.rows); };
  return {x(column), y(row), std::max(2.0, x(column + width) - x(column)), std::max(1.0, y(row + rows) - y(row))};
}

void drawTicks(QPainter& painter, const Heatmap& map, const QRectF& plot) {
  const QFontMetricsF metrics(painter.font());
  const QColor colour = currentTheme().muted;
  double free = 0;
  for (const heatmap::Tick& tick : map.columnTicks) {
    const double width = metrics.horizontalAdvance(toQt(tick.label));
    const double left = plot.left() + plot.width() * tick.at / map.columns - width / 2;
    if (left < free || left + width > plot.right() + gap) continue;
    drawLabel(painter, {left, plot.bottom() + 1, width, metrics.height()}, toQt(tick.label), colour);
    free = left + width + gap;
  }
  free = 0;
  for (const heatmap::Tick& tick : map.rowTicks) {
    const double top = plot.top() + plot.height() * tick.at / map.rows - metrics.height() / 2;
    if (top < free) continue;
    drawLabel(painter, {plot.left() - 104, top, 100, metrics.height()}, toQt(tick.label), colour, Qt::AlignRight);
    free = top + metrics.height();
  }
}

/// The colour scale between its ends, and the unit.
void drawLegend(QPainter& painter, const Heatmap& map, const QRectF& line) {
  const Theme theme = currentTheme();
  const QFontMetricsF metrics(painter.font());
  const QString low = QString::number(map.low, 'f', 0) + " ";
  const QString high = " " + QString::number(map.high, 'f', 0) + " " + toQt(map.unit);
  const double left = line.left() + metrics.horizontalAdvance(low);
  const double length = std::clamp(line.right() - left - metrics.horizontalAdvance(high), 24.0, 90.0);
  drawLabel(painter, line, low, theme.muted);
  for (int step = 0; step < length; ++step)
    painter.fillRect(QRectF(std::round(left) + step, std::round(line.center().y()) - 4, 1, 8),
                     QColor(map.colourAt(step / length)));
  drawLabel(painter, line.adjusted(left + length - line.left(), 0, 0, 0), high, theme.muted);
}

} // namespace

HeatmapView::HeatmapView(QWidget* parent) : Canvas("Heatmaps", parent) {}

void HeatmapView::setMaps(Heatmap request, Heatmap touches) {
  request_ = std::move(request);
  touches_ = std::move(touches);
  update();
}

Table HeatmapView::table(const QString& name) const {
  Table table{name, {{"columns", "row", "column", "value", "unit", "cell"}}};
  for (const Heatmap* map : {&request_, &touches_})
    for (const heatmap::Cell& cell : map->cells)
      table.rows.push_back({toQt(map->across), QString::number(cell.row), QString::number(cell.column),
                            QString::number(cell.value, 'f', 0), toQt(map->unit), toQt(cell.text)});
  return table;
}

void HeatmapView::draw(QPainter& painter) {
  if (request_.cells.empty()) return;
  const QRectF room = QRectF(rect()).adjusted(gap, 2, -gap - 2, -3);
  const bool isTall = room.height() > room.width() * 0.9;
  const QSizeF first = isTall ? QSizeF(room.width(), room.height() * 0.6) : QSizeF(room.width() * 0.55, room.height());
  drawMap(painter, request_, {room.topLeft(), first});
  drawMap(painter, touches_,
          isTall ? room.adjusted(0, first.height() + gap, 0, 0) : room.adjusted(first.width() + 1.5 * gap, 0, 0, 0));
}

void HeatmapView::drawMap(QPainter& painter, const Heatmap& map, const QRectF& room) {
  const Theme theme = currentTheme();
  const QFontMetricsF metrics(painter.font());
  const double line = metrics.height();
  double margin = 0;
  for (const heatmap::Tick& tick : map.rowTicks) margin = std::max(margin, metrics.horizontalAdvance(toQt(tick.label)));
  QRectF plot = room.adjusted(margin + 5, line + 4, 0, -2 * line - 2);
  plot.setHeight(std::clamp(plot.height(), 1.0, tallestRow * map.rows));

  const QString title = map.down.empty() ? toQt(map.across) : toQt("One request: " + map.down + " by " + map.across);
  drawLabel(painter, {room.left(), room.top(), room.width(), line}, title.left(1).toUpper() + title.mid(1), theme.text);
  painter.fillRect(boxOf(map, plot, 0, map.columns, 0, map.rows), theme.panel);
  for (const heatmap::Cell& cell : map.cells) {
    const QColor heat(map.colourAt(map.heatOf(cell)));
    const QRectF whole = boxOf(map, plot, std::floor(cell.column), 1, cell.row);
    if (cell.width < 1) painter.fillRect(whole, theme.wash(heat, 0.3));
    addSpot({whole, toQt(cell.text)});
  }
  for (const heatmap::Cell& cell : map.cells)
    painter.fillRect(boxOf(map, plot, cell.column, cell.width, cell.row), QColor(map.colourAt(map.heatOf(cell))));
  if (!map.down.empty() && plot.width() / map.columns >= 4)
    for (int column = 0; column < map.columns; ++column) {
      const QRectF edge = boxOf(map, plot, column, 0, 0, map.rows);
      painter.fillRect(QRectF(edge.left() - 1, edge.top(), 1, edge.height()), theme.border);
    }
  if (map.down.empty() && plot.width() / map.columns >= 4 && plot.height() / map.rows >= 4) {
    for (int column = 1; column < map.columns; ++column)
      painter.fillRect(boxOf(map, plot, column, 0, 0, map.rows).adjusted(0, 0, -1, 0), theme.paper);
    for (int row = 1; row < map.rows; ++row) painter.fillRect(boxOf(map, plot, 0, map.columns, row, 0), theme.paper);
  }
  drawTicks(painter, map, plot);
  drawLegend(painter, map, {room.left(), plot.bottom() + line + 2, room.width(), line});
}

} // namespace tilescope::views
