#include "views/threads/block_view.h"

#include "core/mapping/stepped_block.h"
#include "views/common/theme.h"

#include <QPainter>

#include <cmath>

namespace tilescope::views {

struct BlockView::Cell {
  enum State { Idle, Holds, Active, Written, Racing };

  State state = Idle;
  QString value;
  bool isFollowed = false;
};

struct BlockView::Grid {
  QString title;
  const mapping::SteppedArray* array = nullptr; ///< Null for the threads.
  int count = 0;
  int columns = warpSize;
  bool keepsColumns = false;
  QPointF corner; ///< Of the title.
  QSizeF cell;

  int rows() const { return (count + columns - 1) / columns; }
  double bottom(double line) const { return corner.y() + line + 2 + rows() * cell.height() + 5; }
};

namespace {

using advisor::LaneStep;
using advisor::Step;

constexpr double side = 8;
constexpr int leastCell = 6;
constexpr int fewCells = 128; ///< Up to here, rows are shortened so that the values fit.

double labelWidth(const QFontMetricsF& metrics) { return metrics.horizontalAdvance("0000") + 4; }

/// "0.1234567" as "0.12", where that is all that fits.
QString fitted(const QString& value, const QFontMetricsF& metrics, double width) {
  QString text = value;
  bool isNumber = false;
  const double number = value.toDouble(&isNumber);
  const bool hasFraction = isNumber && value.contains('.');
  for (int digits = 3; hasFraction && digits >= 0 && metrics.horizontalAdvance(text) > width; --digits)
    text = QString::number(number, 'f', digits);
  if (hasFraction && text.startsWith('-') && text.toDouble() == 0) text.remove(0, 1);
  return metrics.horizontalAdvance(text) > width ? QString() : text;
}

/// By a cell's state.
QColor fillOf(int state) {
  const Theme theme = currentTheme();
  const QColor fills[] = {theme.panel, theme.wash(theme.muted, 0.25), theme.wash(theme.accent, 0.42),
                          theme.wash(QColor(0xf28e1c), 0.55), theme.bad};
  return fills[state];
}

} // namespace

BlockView::BlockView(QWidget* parent) : Canvas("Threads and shared memory", parent) {}

void BlockView::setStep(std::shared_ptr<const mapping::SteppedBlock> block, int step) {
  block_ = std::move(block);
  step_ = step;
  shared_ = block_->recording().sharedAfter(step + 1);
  updateGeometry();
  update();
}

void BlockView::follow(int thread) {
  if (std::exchange(followed_, thread) != thread) update();
}

Table BlockView::table() const {
  Table table{"threads", {{"Thread", "Step", "Element", "Value"}}};
  if (!block_) return table;
  const Step& step = block_->recording().steps[step_];
  for (const LaneStep& lane : step.lanes)
    table.rows.push_back({QString::number(lane.thread), toQt(step.text),
                          lane.element < 0 ? "" : QString::number(lane.element), toQt(step.valueText(lane))});
  return table;
}

std::vector<BlockView::Cell> BlockView::threadCells() const {
  const advisor::BlockRecording& recording = block_->recording();
  const Step& step = recording.steps[step_];
  std::vector<Cell> cells(volume(recording.block));
  for (const LaneStep& lane : step.lanes) {
    const bool passesBy = step.kind == Step::Kind::Branch && lane.bits == 0;
    cells[lane.thread] = {passesBy ? Cell::Holds : Cell::Active,
                          step.kind == Step::Kind::Branch ? (passesBy ? "no" : "yes") : toQt(step.valueText(lane))};
  }
  if (followed_ >= 0 && followed_ < std::ssize(cells)) cells[followed_].isFollowed = true;
  for (const advisor::RecordedRace& race : recording.races)
    for (const auto& access : {race.first, race.second})
      if (access.step == step_) cells[access.thread].state = Cell::Racing;
  return cells;
}

std::vector<BlockView::Cell> BlockView::arrayCells(const mapping::SteppedArray& array) const {
  const advisor::BlockRecording& recording = block_->recording();
  const Step& step = recording.steps[step_];
  std::vector<Cell> cells(array.elements.size());
  for (int cell = 0; cell < std::ssize(cells); ++cell)
    if (array.shared < 0) {
      if (const auto value = block_->valueOf(array, cell, step_)) cells[cell] = {Cell::Holds, toQt(*value)};
    } else if (const auto& bits = shared_[array.shared][cell]) {
      cells[cell] = {Cell::Holds, toQt(recording.shared[array.shared].valueText(*bits))};
    }
  if (!array.isAccessedBy(step)) return cells;
  for (const LaneStep& lane : step.lanes)
    for (const int cell : array.cellsOf(step, lane)) {
      cells[cell].state = step.kind == Step::Kind::Load ? Cell::Active : Cell::Written;
      cells[cell].isFollowed |= lane.thread == followed_;
    }
  for (const advisor::RecordedRace& race : recording.races)
    if (const int cell = array.cellOf(race.element);
        (race.first.step == step_ || race.second.step == step_) && race.array == array.name && cell >= 0)
      cells[cell].state = Cell::Racing;
  return cells;
}

std::vector<BlockView::Grid> BlockView::grids() const {
  const Dim3& block = block_->recording().block;
  const bool hasRows = block[0] < volume(block) && block[0] >= 4 && block[0] <= warpSize;
  std::vector<Grid> all{
      {QString("Threads: %1 of %2 active").arg(block_->recording().steps[step_].lanes.size()).arg(volume(block)),
       nullptr, static_cast<int>(volume(block)), hasRows ? static_cast<int>(block[0]) : warpSize, hasRows}};
  for (const mapping::SteppedArray& array : block_->arrays())
    all.push_back({toQt(array.title), &array, static_cast<int>(array.elements.size()),
                   array.columns > 0 ? array.columns : warpSize, array.columns > 0});
  return all;
}

std::vector<BlockView::Grid> BlockView::placedGrids(int width) const {
  if (!block_) return {};
  const QFontMetricsF metrics(smallFont());
  const double line = metrics.height(), forValue = metrics.horizontalAdvance("0.00") + 4;
  const double room = std::max(32.0, width - 2 * side - labelWidth(metrics));
  std::vector<Grid> all = grids();
  const auto isSmall = [](const Grid& grid) { return grid.count <= fewCells; };
  for (Grid& grid : all) {
    grid.columns = std::min(grid.columns, std::max(grid.count, 1));
    while (!grid.keepsColumns && isSmall(grid) && grid.columns > 8 && room / grid.columns < forValue) grid.columns /= 2;
  }
  // Small grids always show their values. Large ones give them up, so that all stay in view.
  for (int widest = static_cast<int>(2.2 * forValue); widest >= leastCell; --widest) {
    QPointF next(side, 2);
    double bottom = 0;
    for (Grid& grid : all) {
      const double wanted = std::max<double>(widest, isSmall(grid) ? forValue : 0);
      const double across = std::max(std::floor(std::min(room / grid.columns, wanted)), 2.0);
      grid.cell = {across, across < forValue / 2 || (across < forValue && !isSmall(grid)) ? std::min(across, line - 2)
                                                                                          : line + 4};
      const double whole = std::max(labelWidth(metrics) + across * grid.columns, metrics.horizontalAdvance(grid.title));
      if (next.x() > side && next.x() + whole > width - side) next = {side, bottom};
      grid.corner = next;
      next.rx() += whole + side;
      bottom = std::max(bottom, grid.bottom(line));
    }
    if (bottom + line + 4 <= parentWidget()->height()) break;
  }
  return all;
}

int BlockView::heightForWidth(int width) const {
  const double line = QFontMetricsF(smallFont()).height();
  double bottom = 0;
  for (const Grid& grid : placedGrids(width)) bottom = std::max(bottom, grid.bottom(line));
  return std::ceil(bottom + line + 2);
}

void BlockView::draw(QPainter& painter) {
  if (!block_) return;
  const double line = QFontMetricsF(painter.font()).height();
  double bottom = 0;
  for (const Grid& grid : placedGrids(width())) {
    drawGrid(painter, grid);
    bottom = std::max(bottom, grid.bottom(line));
  }
  QList<Swatch> key{{fillOf(Cell::Active), "active, or read"},
                    {fillOf(Cell::Written), "written"},
                    {fillOf(Cell::Holds), "holds a value"}};
  if (!block_->recording().races.empty()) key.push_back({fillOf(Cell::Racing), "races"});
  drawKey(painter, {side, bottom, width() - side, line}, key);
}

void BlockView::drawGrid(QPainter& painter, const Grid& grid) {
  const Theme theme = currentTheme();
  const QFontMetricsF metrics(painter.font());
  drawLabel(painter, {grid.corner, QSizeF(width() - side - grid.corner.x(), metrics.height())}, grid.title, theme.text);
  const QPointF corner = (grid.corner + QPointF(labelWidth(metrics), metrics.height() + 2)).toPoint();
  const int rowsPerLabel = std::ceil(metrics.height() / grid.cell.height());
  const std::vector<Cell> cells = grid.array ? arrayCells(*grid.array) : threadCells();
  std::array<QColor, Cell::Racing + 1> fills;
  for (int state = 0; state < std::ssize(fills); ++state) fills[state] = fillOf(state);
  QList<QRectF> followed;
  for (int place = 0; place < grid.count; ++place) {
    const Cell& cell = cells[place];
    const int row = place / grid.columns;
    const QRectF box(corner + QPointF(place % grid.columns * grid.cell.width(), row * std::floor(grid.cell.height())),
                     QSizeF(grid.cell.width() - 1, std::floor(grid.cell.height()) - 1));
    if (place % grid.columns == 0 && row % rowsPerLabel == 0)
      drawLabel(painter, {grid.corner.x() - side, box.top(), labelWidth(metrics) + side - 4, box.height()},
                QString::number(grid.array ? grid.array->labelOf(place) : place), theme.muted, Qt::AlignRight);
    painter.fillRect(box, fills[cell.state]);
    if (box.height() >= metrics.height()) {
      painter.setPen(cell.state == Cell::Racing ? theme.paper : theme.text);
      painter.drawText(box, Qt::AlignCenter, fitted(cell.value, metrics, box.width() - 3));
    }
    if (cell.isFollowed) followed << box;
    const QString name =
        grid.array ? toQt(grid.array->nameOf(place))
                   : QString("thread %1, lane %2 of warp %3").arg(place).arg(place % warpSize).arg(place / warpSize);
    const QString idle = !grid.array ? "masked off" : grid.array->shared >= 0 ? "unset" : "not accessed yet";
    const QString busy = cell.value.isEmpty() ? (grid.array ? "accessed" : "active") : cell.value;
    addSpot({box, name + ": " + (cell.state == Cell::Idle ? idle : busy), grid.array ? -1 : place});
  }
  painter.setPen(QPen(theme.text, 2));
  painter.drawRects(followed);
}

} // namespace tilescope::views
