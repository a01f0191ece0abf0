#pragma once

#include "core/advisor/summary.h"
#include "views/common/canvas.h"

namespace tilescope::views {

/// The times of the source and the conversion, and how much of each part of the GPU they use.
class UseBars : public Canvas {
public:
  explicit UseBars(QWidget* parent);

  void present(const advisor::Summary& summary);

private:
  void draw(QPainter& painter) override;
  void drawSide(QPainter& painter, const advisor::Summary::Side& side, bool isSource, QRectF row);
  static double rowHeight();

  advisor::Summary summary_;
};

} // namespace tilescope::views
