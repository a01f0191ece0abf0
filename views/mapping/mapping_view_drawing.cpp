#include "views/common/theme.h"
#include "views/mapping/mapping_view.h"

#include <QPainter>

namespace tilescope::views {
namespace {

using mapping::Division;

constexpr double margin = 12;
constexpr int wrapping = Qt::TextWordWrap | Qt::AlignLeft | Qt::AlignTop;

QFont boldFont(QFont font, double scale = 1) {
  font.setBold(true);
  font.setPointSizeF(font.pointSizeF() * scale);
  return font;
}

/// A large picture is being projected, and gets larger text.
double textScaleOf(const QSize& size) {
  const double lines = std::min(size.width() / 1.6, 1.0 * size.height()) / QFontMetricsF(QFont()).height();
  return std::clamp(lines / 40, 1.0, 1.4);
}

QFont scaled(QFont font, const QSize& size) {
  font.setPointSizeF(font.pointSizeF() * textScaleOf(size));
  return font;
}

QString keepingShapesWhole(QString text) { return text.replace(" × ", "\u00a0×\u00a0"); }

double heightOf(const QString& text, const QFont& font, double width) {
  return std::ceil(
      QFontMetricsF(font).boundingRect(QRectF(0, 0, width, 0), wrapping, keepingShapesWhole(text)).height());
}

/// Wraps the text, and cuts it with an ellipsis where the box ends.
void drawParagraph(QPainter& painter, const QRectF& box, const QString& whole, const QFont& font,
                   const QColor& colour) {
  QString text = whole;
  for (qsizetype kept = whole.size(); kept > 0 && heightOf(text, font, box.width()) > box.height() + 1;)
    text = whole.left(kept = kept * 19 / 20) + "…";
  painter.save();
  painter.setFont(font);
  painter.setPen(colour);
  painter.drawText(box, wrapping, keepingShapesWhole(text));
  painter.restore();
}

/// A bold title, and then quieter text.
void drawTitled(QPainter& painter, QRectF box, const QString& title, const QColor& colour, const QString& text,
                double scale = 1) {
  const QFont plain = painter.font();
  painter.setFont(boldFont(plain, scale));
  drawLabel(painter, box, title, colour);
  box.setLeft(box.left() + QFontMetricsF(painter.font()).horizontalAdvance(title + " ") + 2);
  painter.setFont(plain);
  if (box.width() > 0) drawLabel(painter, box, text, currentTheme().muted);
}

} // namespace

void MappingView::arrange() {
  const QFont font = scaled(QFont(), size());
  if (!overview_ || std::exchange(arrangedFor_, std::pair(size(), font)) == arrangedFor_) return;
  QRectF room = QRectF(rect()).adjusted(margin, margin / 2, -margin, -margin / 2);
  const auto upTo = [&](int lines, const QString& text, const QFont& of) {
    return std::min(heightOf(text, of, room.width()), std::ceil(lines * QFontMetricsF(of).lineSpacing()));
  };
  const bool isSmall = room.height() < 22 * QFontMetricsF(font).height();
  changeBox_ = {room.topLeft(), QSizeF(room.width(), upTo(isSmall ? 2 : 3, toQt(overview_->change), boldFont(font)))};
  noteBox_ = room;
  noteBox_.setTop(room.bottom() - upTo(isSmall ? 1 : 2, note_, scaled(smallFont(), size())));
  // The focus's text changes with the pointer, so its box has room to spare.
  const QString longFocus = toQt(describeFocus(overview_->mapping, overview_->first)) + " and some more words";
  focusBox_ = room;
  focusBox_.setBottom(noteBox_.top() - 2);
  focusBox_.setTop(focusBox_.bottom() - upTo(isSmall ? 2 : 3, longFocus, font));
  room.setTop(changeBox_.bottom() + 4);
  room.setBottom(focusBox_.top() - 6);
  stage_ = arrangeStage(*overview_, room, scaled(smallFont(), size()));
  stage_.light(overview_->mapping, focus(), highlight_);
}

void MappingView::draw(QPainter& painter) {
  if (!overview_) return;
  arrange();
  const Theme theme = currentTheme();
  const QFont font = scaled(QFont(), size());
  painter.setFont(scaled(smallFont(), size()));
  drawParagraph(painter, changeBox_, toQt(overview_->change), boldFont(font), theme.text);
  drawParagraph(painter, focusBox_, accessibleDescription(), font, theme.text);
  drawParagraph(painter, noteBox_, note_, painter.font(),
                overview_->mapping.caveats.empty() ? theme.muted : theme.caution);
  addSpot({changeBox_, toQt(overview_->change)});
  addSpot({focusBox_, accessibleDescription()});
  addSpot({noteBox_, note_});
  drawHalf(painter, Side::Cuda);
  drawHalf(painter, Side::Tiles);
  for (const Plot& plot : stage_.plots) drawLabelOf(painter, plot);
  for (const Plot& plot : stage_.plots)
    plot.draw(painter, fade_.state() == QAbstractAnimation::Running ? fade_.currentValue().toDouble() : 1);
  drawSteps(painter);
}

void MappingView::drawHalf(QPainter& painter, Side side) {
  const Theme theme = currentTheme();
  const Stage::Half& half = stage_.half(side);
  const QColor hue = MappingColours(side).hue;
  drawTitled(painter, half.heading, side == Side::Cuda ? "CUDA" : "cuTile", hue, headingOf(side), 1.15);
  addSpot({half.heading, headingOf(side)});
  painter.fillRect(QRectF(half.heading.left(), half.heading.bottom() - 2, half.heading.width(), 1), hue);
  if (side == Side::Tiles && overview_->mapping.tileBlocks.empty())
    return drawParagraph(painter, half.arrays.adjusted(0, margin, 0, 0), toQt(overview_->mapping.whyNoTiles), QFont(),
                         theme.muted);
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(theme.border);
  if (!half.inset.isEmpty()) painter.drawRoundedRect(half.inset.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
  painter.restore();
  drawLabel(painter, half.caption, captionOf(side), theme.text);
  addSpot({half.caption, captionOf(side)});
  drawKey(painter, half.key, keyOf(side));
}

void MappingView::drawLabelOf(QPainter& painter, const Plot& plot) {
  const double line = std::ceil(QFontMetricsF(painter.font()).height());
  const QRectF box(plot.place.left, plot.place.top - line - 2, plot.place.labelWidth, line);
  const bool isArray = plot.kind == Plot::Kind::Array;
  if (isArray && isLit_(overview_->mapping.arrays[plot.array].lines)) {
    const double width = std::min(QFontMetricsF(boldFont(painter.font())).horizontalAdvance(plot.title), box.width());
    painter.fillRect(QRectF(box.left() - 2, box.top(), width + 4, line), currentTheme().link);
  }
  const mapping::Sheet& sheet = plot.place.sheet;
  QString folds;
  if (isArray && sheet.wrapsRows()) folds += QString(", %1 to a line").arg(sheet.lineLength());
  if (isArray && sheet.strips() > 1) folds += QString(", in %1 strips").arg(sheet.strips());
  const auto fits = [&](const QString& detail) {
    return QFontMetricsF(boldFont(painter.font())).horizontalAdvance(plot.title + " ") +
               QFontMetricsF(painter.font()).horizontalAdvance(detail) + 2 <=
           box.width();
  };
  drawTitled(painter, box, plot.title, currentTheme().text,
             fits(plot.detail + folds) ? plot.detail + folds
             : fits(plot.detail)       ? plot.detail
                                       : QString());
  if (isArray) addSpot({box, plot.title + ": " + toQt(shapeOf(overview_->mapping.arrays[plot.array])) + folds});
}

void MappingView::drawSteps(QPainter& painter) {
  if (stage_.steps.isEmpty()) return;
  const Theme theme = currentTheme();
  const MappingColours colours(Side::Tiles);
  const QFontMetricsF metrics(painter.font());
  const double line = std::ceil(metrics.height()) + 1;
  const auto room = std::max<ptrdiff_t>(static_cast<ptrdiff_t>(stage_.steps.height() / line), 1);
  const auto isCurrent = [](const mapping::TileStep& step) { return !step.current.empty(); };
  // A long list scrolls to what is happening.
  const auto first = std::min(std::ranges::find_if(steps_, isCurrent) - steps_.begin(),
                              std::max<ptrdiff_t>(std::ssize(steps_) - room, 0));
  const auto shown = std::min(room, std::ssize(steps_));
  QRectF row(stage_.steps.left(), std::round(stage_.steps.center().y() - shown * line / 2), stage_.steps.width(), line);
  for (const mapping::TileStep& step : std::span(steps_).subspan(first, shown)) {
    QString text = toQt(step.text);
    if (step.runs > 1)
      text += phase() && step.current.size() == 1 ? QString(" (%1/%2)").arg(step.current.front() + 1).arg(step.runs)
                                                  : QString(" (%1×)").arg(step.runs);
    const QRectF label = row.adjusted(14, 0, 0, 0);
    if (isLit_(step.lines))
      painter.fillRect(
          QRectF(label.left() - 2, row.top(), std::min(metrics.horizontalAdvance(text) + 4, label.width()), line - 1),
          theme.link);
    painter.fillRect(QRectF(row.left(), std::round(row.center().y() - 4), 8, 8),
                     isCurrent(step) ? colours.block : colours.ground);
    drawLabel(painter, label, text, isCurrent(step) ? theme.text : theme.muted);
    addSpot({row, text});
    row.translate(0, line);
  }
}

QString MappingView::headingOf(Side side) const {
  const mapping::Mapping& mapping = overview_->mapping;
  const auto counted = [](const Dim3& extents, const QString& noun) {
    return toQt(mapping::formatExtents(extents)) + " " + noun + (volume(extents) > 1 ? "s" : "");
  };
  if (side == Side::Cuda) return counted(mapping.grid, "block") + " of " + counted(mapping.blockShape, "thread");
  if (mapping.tileBlocks.empty()) return {};
  QString text = counted(mapping.tileGrid, "tile block");
  for (const auto& [name, extent, usual] : mapping.tileExtents)
    text += QString(", %1 = %2").arg(toQt(name)).arg(extent);
  return text;
}

QString MappingView::captionOf(Side side) const {
  const mapping::Mapping& mapping = overview_->mapping;
  if (side == Side::Tiles) {
    if (focus().tileBlock < 0) return "No tile block accesses this element";
    const QString block = toQt(mapping::formatIndex(mapping.tileBlocks[focus().tileBlock].index, mapping.tileGrid));
    if (!phase()) return "Tile block " + block;
    return "Tile block " + block +
           (highlight_.tileAccesses.empty() ? " computes on its tiles" : ", with the same elements");
  }
  const mapping::Block& block = mapping.blocks[focus().block];
  const QString name = "Block " + toQt(mapping::formatIndex(block.index, mapping.grid));
  if (phase()) return name + QString(", phase %1 of %2: ").arg(*phase() + 1).arg(block.phases.size()) + phaseText_;
  return name + QString(", warp %1, ").arg(focus().thread / warpSize) + toQt(nameOfThread(mapping, focus().thread));
}

QList<Swatch> MappingView::keyOf(Side side) const {
  const MappingColours colours(side);
  QList<Swatch> key;
  if (side == Side::Cuda)
    key = {{colours.block, "block"}, {colours.warp, "warp"}, {colours.thread, "thread"}};
  else
    key = {{colours.block, "tile block"}};
  key.push_back({colours.related, focus().role == mapping::Focus::Role::Input ? "affected" : "needed"});
  if (phase()) key.push_back({colours.blockEver, "other phases"});
  const auto hasPadding = [&](const Plot& plot) {
    return plot.side == side &&
           std::ranges::count(plot.ground, Division::Padding, [](const auto& one) { return one.first; }) > 0;
  };
  if (std::ranges::any_of(stage_.plots, hasPadding)) key.push_back({QBrush(colours.hue, Qt::BDiagPattern), "padding"});
  return key;
}

} // namespace tilescope::views
