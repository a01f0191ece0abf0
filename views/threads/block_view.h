#pragma once

#include "views/common/canvas.h"

#include <memory>

namespace tilescope::advisor {
struct BlockRecording;
}

namespace tilescope::views {

/// One step of a block: the grid of threads with its active mask and values, over the shared arrays. A thread's spot
/// has its number as id.
class BlockView : public Canvas {
public:
  explicit BlockView(QWidget* parent);

  void setStep(std::shared_ptr<const advisor::BlockRecording> recording, int step);
  /// Outlines a thread and the element that it touches; -1 for none.
  void follow(int thread);
  /// What each thread does in the step.
  Table table() const;

  bool hasHeightForWidth() const override { return true; }
  int heightForWidth(int width) const override;

private:
  struct Cell;
  struct Grid;

  void draw(QPainter& painter) override;
  void drawGrid(QPainter& painter, const Grid& grid, double top);
  Grid threadGrid() const;
  Grid sharedGrid(int array) const;
  std::vector<Grid> grids(int width) const;

  std::shared_ptr<const advisor::BlockRecording> recording_;
  int step_ = 0;
  int followed_ = -1;
  std::vector<std::vector<std::optional<uint64_t>>> shared_; ///< After the step.
};

} // namespace tilescope::views
