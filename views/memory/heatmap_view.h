#pragma once

#include "core/heatmap/heatmap.h"
#include "views/common/canvas.h"

namespace tilescope::views {

/// An access's two heatmaps, each with its axes and legend: one request, and the whole array.
class HeatmapView : public Canvas {
public:
  explicit HeatmapView(QWidget* parent);

  void setMaps(heatmap::Heatmap request, heatmap::Heatmap touches);
  const heatmap::Heatmap& request() const { return request_; }
  /// Every cell of both maps.
  Table table(const QString& name) const;

private:
  void draw(QPainter& painter) override;
  void drawMap(QPainter& painter, const heatmap::Heatmap& map, const QRectF& room);

  heatmap::Heatmap request_;
  heatmap::Heatmap touches_;
};

} // namespace tilescope::views
