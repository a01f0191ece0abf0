#pragma once

#include "core/graph/covers.h"
#include "views/common/canvas.h"

namespace tilescope::views {

/// Tiles drawn over their arrays: those of the first tile block, and the padding past the edges. A spot's id is a
/// cover's place.
class CoverView : public Canvas {
public:
  explicit CoverView(QWidget* parent);

  const std::vector<graph::Cover>& covers() const { return covers_; }
  /// `note` says which launch the sizes are of, or why there are no covers.
  void setCovers(std::vector<graph::Cover> covers, QString note);
  void light(const std::function<bool(const std::vector<int>&)>& isLit);

private:
  void draw(QPainter& painter) override;
  void drawCover(QPainter& painter, int place, const QRectF& room);

  std::vector<graph::Cover> covers_;
  std::vector<bool> lit_;
  QString note_;
};

} // namespace tilescope::views
