#pragma once

#include "views/common/saving.h"

#include <QWidget>

namespace tilescope::views {

/// A widget that draws a picture, which can also be exported. Parts of it have tooltips, and can be clicked.
class Canvas : public QWidget {
public:
  /// A part of the picture.
  struct Spot {
    QRectF box;
    QString text;
    int id = -1; ///< For the owner.
  };

  Picture picture(const QString& name);
  /// As last drawn.
  const QList<Spot>& spots() const { return spots_; }

  /// The spot is null where there is none.
  std::function<void(const Spot*)> clicked = [](const Spot*) {};
  std::function<void(const Spot*)> pointed = [](const Spot*) {};

protected:
  Canvas(const QString& name, QWidget* parent);

  /// The painter has the small font, and the widget's size to fill.
  virtual void draw(QPainter& painter) = 0;
  void addSpot(Spot spot) { spots_.push_back(std::move(spot)); }
  static QFont smallFont();
  bool event(QEvent* event) override;

private:
  void paintEvent(QPaintEvent* event) override;
  void paint(QPainter& painter);
  const Spot* spotAt(const QPointF& point) const;

  QList<Spot> spots_;
};

/// Draws one line of text in a box, cut with an ellipsis if it is too long.
void drawLabel(QPainter& painter, const QRectF& box, const QString& text, const QColor& colour,
               Qt::Alignment alignment = Qt::AlignLeft);

using Swatch = std::pair<QBrush, QString>;
/// Draws a legend along one line.
void drawKey(QPainter& painter, QRectF line, const QList<Swatch>& swatches);

} // namespace tilescope::views
