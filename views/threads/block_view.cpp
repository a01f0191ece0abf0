#include "views/threads/block_view.h"

#include "core/advisor/stepping.h"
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
  QString array; ///< Empty for the threads.
  std::vector<Cell> cells;
  int columns = warpSize;
  QSizeF cell;

  int rows() const { return (std::ssize(cells) + columns - 1) / columns; }
  double height(double line) const { return line + 2 + rows() * cell.height() + 5; }
};

namespace {

using advisor::LaneStep;
using advisor::Step;

constexpr double side = 8;
constexpr int64_t mostCells = 2048;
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

void BlockView::setStep(std::shared_ptr<const advisor::BlockRecording> recording, int step) {
  recording_ = std::move(recording);
  step_ = step;
  shared_ = recording_->sharedAfter(step + 1);
  updateGeometry();
  update();
}

void BlockView::follow(int thread) {
  if (std::exchange(followed_, thread) != thread) update();
}

Table BlockView::table() const {
  Table table{"threads", {{"Thread", "Step", "Element", "Value"}}};
  if (!recording_) return table;
  const Step& step = recording_->steps[step_];
  for (const LaneStep& lane : step.lanes)
    table.rows.push_back({QString::number(lane.thread), toQt(step.text),
                          lane.element < 0 ? "" : QString::number(lane.element), toQt(step.valueText(lane))});
  return table;
}

BlockView::Grid BlockView::threadGrid() const {
  const Step& step = recording_->steps[step_];
  const Dim3& block = recording_->block;
  Grid grid{QString("Threads: %1 of %2 active").arg(step.lanes.size()).arg(volume(block)),
            {},
            std::vector<Cell>(volume(block))};
  if (block[0] < volume(block) && block[0] >= 4 && block[0] <= warpSize) grid.columns = block[0];
  for (const LaneStep& lane : step.lanes) {
    const bool passesBy = step.kind == Step::Kind::Branch && lane.bits == 0;
    grid.cells[lane.thread] = {passesBy ? Cell::Holds : Cell::Active,
                               step.kind == Step::Kind::Branch ? (passesBy ? "no" : "yes") : toQt(step.valueText(lane)),
                               lane.thread == followed_};
  }
  for (const advisor::RecordedRace& race : recording_->races)
    for (const auto& access : {race.first, race.second})
      if (access.step == step_) grid.cells[access.thread].state = Cell::Racing;
  return grid;
}

BlockView::Grid BlockView::sharedGrid(int array) const {
  const advisor::SharedArray& shared = recording_->shared[array];
  const Step& step = recording_->steps[step_];
  const int64_t shown = std::min(shared.elements, mostCells);
  Grid grid{QString("Shared: %1[%2]").arg(toQt(shared.name)).arg(shared.elements), toQt(shared.name),
            std::vector<Cell>(shown)};
  if (shown < shared.elements) grid.title += QString(", the first %1").arg(shown);
  for (int64_t element = 0; element < shown; ++element)
    if (const auto& bits = shared_[array][element]) grid.cells[element] = {Cell::Holds, toQt(shared.valueText(*bits))};
  if (step.space != simt::MemorySpace::Shared || step.array != shared.name) return grid;

  const int64_t bytes = byteSize(step.type);
  for (const LaneStep& lane : step.lanes)
    for (int64_t byte = lane.element * bytes; byte >= 0 && byte < (lane.element + step.width) * bytes; ++byte) {
      if (byte / byteSize(shared.type) >= shown) break;
      Cell& cell = grid.cells[byte / byteSize(shared.type)];
      cell.state = step.kind == Step::Kind::Load ? Cell::Active : Cell::Written;
      cell.isFollowed |= lane.thread == followed_;
    }
  for (const advisor::RecordedRace& race : recording_->races)
    if ((race.first.step == step_ || race.second.step == step_) && race.array == shared.name && race.element < shown)
      grid.cells[race.element].state = Cell::Racing;
  return grid;
}

std::vector<BlockView::Grid> BlockView::grids(int width) const {
  if (!recording_) return {};
  std::vector<Grid> all{threadGrid()};
  for (int array = 0; array < std::ssize(recording_->shared); ++array) all.push_back(sharedGrid(array));
  const QFontMetricsF metrics(smallFont());
  const double room = std::max(32.0, width - 2 * side - labelWidth(metrics));
  const double forValue = metrics.horizontalAdvance("0.00") + 4;
  for (Grid& grid : all) {
    const bool mayShorten = grid.columns == warpSize && std::ssize(grid.cells) <= fewCells;
    while (mayShorten && grid.columns > 8 && room / grid.columns < forValue) grid.columns /= 2;
    const double across = std::min(std::floor(room / grid.columns), 2.2 * forValue);
    grid.cell = {across,
                 across < forValue / 2 ? std::min(across, grid.rows() > 16 ? 7.0 : 11.0) : metrics.height() + 5};
  }
  return all;
}

int BlockView::heightForWidth(int width) const {
  const double line = QFontMetricsF(smallFont()).height();
  double height = line + 6;
  for (const Grid& grid : grids(width)) height += grid.height(line);
  return std::ceil(height);
}

void BlockView::draw(QPainter& painter) {
  const double line = QFontMetricsF(painter.font()).height();
  double top = 2;
  for (const Grid& grid : grids(width())) {
    drawGrid(painter, grid, top);
    top += grid.height(line);
  }
  if (!recording_) return;
  QList<Swatch> key{{fillOf(Cell::Active), "active, or read"}, {fillOf(Cell::Written), "written"}};
  if (!recording_->races.empty()) key.push_back({fillOf(Cell::Racing), "races"});
  drawKey(painter, {side, top, width() - side, line}, key);
}

void BlockView::drawGrid(QPainter& painter, const Grid& grid, double top) {
  const Theme theme = currentTheme();
  const QFontMetricsF metrics(painter.font());
  drawLabel(painter, {side, top, width() - 2 * side, metrics.height()}, grid.title, theme.text);
  const QPointF corner(std::round(side + labelWidth(metrics)), std::round(top + metrics.height() + 2));
  const int rowsPerLabel = std::ceil(metrics.height() / grid.cell.height());
  for (int place = 0; place < std::ssize(grid.cells); ++place) {
    const Cell& cell = grid.cells[place];
    const int row = place / grid.columns;
    const QRectF box(corner + QPointF(place % grid.columns * grid.cell.width(), std::round(row * grid.cell.height())),
                     QSizeF(grid.cell.width() - 1, std::floor(grid.cell.height()) - 1));
    if (place % grid.columns == 0 && row % rowsPerLabel == 0)
      drawLabel(painter, {0, box.top(), corner.x() - 4, box.height()}, QString::number(place), theme.muted,
                Qt::AlignRight);
    painter.fillRect(box, fillOf(cell.state));
    if (box.height() >= metrics.height()) {
      painter.setPen(cell.state == Cell::Racing ? theme.paper : theme.text);
      painter.drawText(box, Qt::AlignCenter, fitted(cell.value, metrics, box.width()));
    }
    if (cell.isFollowed) {
      painter.setPen(QPen(theme.text, 2));
      painter.drawRect(box);
    }
    const bool isThread = grid.array.isEmpty();
    const QString name =
        isThread ? QString("thread %1, lane %2 of warp %3").arg(place).arg(place % warpSize).arg(place / warpSize)
                 : QString("%1[%2]").arg(grid.array).arg(place);
    const QString idle = isThread ? "masked off" : "unset";
    addSpot({box,
             name + ": " +
                 (cell.state == Cell::Idle ? idle
                  : cell.value.isEmpty()   ? "active"
                                           : cell.value),
             isThread ? place : -1});
  }
}

} // namespace tilescope::views
