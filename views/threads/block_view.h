#pragma once

#include "views/common/canvas.h"

#include <memory>

namespace tilescope::mapping {
class SteppedBlock;
struct SteppedArray;
} // namespace tilescope::mapping

namespace tilescope::views {

/// One step of a block: the grid of threads with its active mask and values, with the arrays that it accesses. A
/// thread's spot has its number as id.
class BlockView : public Canvas {
public:
  explicit BlockView(QWidget* parent);

  void setStep(std::shared_ptr<const mapping::SteppedBlock> block, int step);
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
  void drawGrid(QPainter& painter, const Grid& grid);
  std::vector<Cell> threadCells() const;
  std::vector<Cell> arrayCells(const mapping::SteppedArray& array) const;
  std::vector<Grid> grids() const;
  /// The threads and the arrays, as large as fit in view.
  std::vector<Grid> placedGrids(int width) const;

  std::shared_ptr<const mapping::SteppedBlock> block_;
  int step_ = 0;
  int followed_ = -1;
  std::vector<std::vector<std::optional<uint64_t>>> shared_; ///< After the step.
};

} // namespace tilescope::views
