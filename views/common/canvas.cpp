#include "views/common/canvas.h"

#include "views/common/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace tilescope::views {

Canvas::Canvas(const QString& name, QWidget* parent) : QWidget(parent) {
  setObjectName(name);
  setAccessibleName(name);
  setMouseTracking(true);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

Picture Canvas::picture(const QString& name) {
  return {name, size(), [this](QPainter& painter) { paint(painter); }};
}

QFont Canvas::smallFont() {
  QFont font;
  font.setPointSizeF(font.pointSizeF() * 0.88);
  return font;
}

bool Canvas::event(QEvent* event) {
  if (event->type() == QEvent::ToolTip) {
    const auto* help = static_cast<QHelpEvent*>(event);
    const Spot* spot = spotAt(help->pos());
    QToolTip::showText(help->globalPos(), spot ? plainTooltip(spot->text) : QString(), this);
    return true;
  }
  if (event->type() == QEvent::MouseButtonPress) clicked(spotAt(static_cast<QMouseEvent*>(event)->position()));
  if (event->type() == QEvent::MouseMove) pointed(spotAt(static_cast<QMouseEvent*>(event)->position()));
  if (event->type() == QEvent::Leave) pointed(nullptr);
  return QWidget::event(event);
}

void Canvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), currentTheme().paper);
  paint(painter);
}

void Canvas::paint(QPainter& painter) {
  spots_.clear();
  painter.setFont(smallFont());
  draw(painter);
}

const Canvas::Spot* Canvas::spotAt(const QPointF& point) const {
  const auto found =
      std::find_if(spots_.rbegin(), spots_.rend(), [&](const Spot& spot) { return spot.box.contains(point); });
  return found == spots_.rend() ? nullptr : &*found;
}

void drawLabel(QPainter& painter, const QRectF& box, const QString& text, const QColor& colour,
               Qt::Alignment alignment) {
  painter.setPen(colour);
  painter.drawText(box, alignment | Qt::AlignVCenter | Qt::TextDontClip,
                   QFontMetricsF(painter.font()).elidedText(text, Qt::ElideRight, box.width() + 1));
}

void drawKey(QPainter& painter, QRectF line, const QList<Swatch>& swatches) {
  for (const auto& [brush, text] : swatches) {
    painter.fillRect(QRectF(line.left(), line.center().y() - 5, 10, 10), brush);
    drawLabel(painter, line.adjusted(14, 0, 0, 0), text, currentTheme().muted);
    line.setLeft(line.left() + painter.fontMetrics().horizontalAdvance(text) + 26);
  }
}

} // namespace tilescope::views
