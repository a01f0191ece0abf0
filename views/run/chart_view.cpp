#include "views/run/chart_view.h"

#include "views/common/theme.h"

#include <QTimer>
#include <qcustomplot.h>

namespace tilescope::views {
namespace {

using run::Role;

/// From here on, the legend stands beside the plot and not in it.
constexpr int wideWidth = 620;

QCPScatterStyle::ScatterShape shapeOf(Role role) {
  return role == Role::Original     ? QCPScatterStyle::ssSquare
         : role == Role::Conversion ? QCPScatterStyle::ssCircle
         : role == Role::Tuned      ? QCPScatterStyle::ssDiamond
                                    : QCPScatterStyle::ssTriangle;
}

/// "0.1", "100", "10k", "1M"; with steps of 2 and 5 where the range is short.
class LogTicker : public QCPAxisTickerLog {
protected:
  QString getTickLabel(double tick, const QLocale&, QChar, int) override {
    int thousands = 0;
    for (; tick >= 999.5 && thousands < 4; ++thousands) tick /= 1000;
    return QString::number(tick, 'g', 3) + QString(QChar(" kMGT"[thousands])).trimmed();
  }

  QVector<double> createTickVector(double step, const QCPRange& range) override {
    if (range.upper / range.lower > 150) return QCPAxisTickerLog::createTickVector(step, range);
    QVector<double> ticks;
    for (int power = static_cast<int>(std::floor(std::log10(range.lower))); power <= std::log10(range.upper) + 1;
         ++power)
      for (const double factor : {1, 2, 5}) ticks << factor * std::pow(10, power);
    return ticks;
  }

  int getSubTickCount(double) override { return 0; }
};

class Painter {
public:
  Painter(QCustomPlot& plot, const run::Chart& chart) : plot_(plot), chart_(chart) {
    plot.setBackground(theme_.paper);
    for (QCPAxis* axis : {plot.xAxis, plot.yAxis}) style(*axis);
  }

  void drawSeries(bool isWide, int height) {
    for (const run::Series& series : chart_.series) {
      const QColor colour = colourOf(series.role, theme_);
      QCPGraph* graph = plot_.addGraph();
      graph->setName(toQt(series.name));
      graph->setPen(QPen(colour, series.role == Role::Limit ? 1.2 : 2, series.isFaint ? Qt::DashLine : Qt::SolidLine));
      for (const run::Series::Point& point : series.points) graph->addData(point.x, point.y);
      if (series.role == Role::Limit) continue;
      if (series.points.size() == 1) graph->setLineStyle(QCPGraph::lsNone);
      graph->setScatterStyle({shapeOf(series.role), QPen(colour, 1.5), series.isFaint ? theme_.paper : colour, 8});
      QCPErrorBars* spread = addSpread(*graph, colour);
      for (const run::Series::Point& point : series.points) spread->addData(point.y - point.low, point.high - point.y);
    }
    for (QCPAxis* axis : {plot_.xAxis, plot_.yAxis}) makeLogarithmic(*axis);
    plot_.rescaleAxes();
    plot_.yAxis->setRange(plot_.yAxis->range().lower / 1.6, plot_.yAxis->range().upper * 1.4);
    if (!isWide) makeRoomForLegend(height);
    plot_.xAxis->setLabel(toQt(chart_.xLabel));
    plot_.yAxis->setLabel(toQt(chart_.yLabel));
    addLegend(isWide);
  }

  void drawBars() {
    const auto count = static_cast<double>(chart_.bars.size());
    const double start =
        chart_.mark ? std::min(*chart_.mark, std::ranges::min(chart_.bars, {}, &run::Bar::low).low) / 3 : 0;
    const double longest = std::ranges::max(chart_.bars, {}, &run::Bar::high).high;
    if (chart_.mark) makeLogarithmic(*plot_.xAxis);
    // The rest of the axis is for the figures.
    plot_.xAxis->setRange(start,
                          chart_.mark ? start * std::pow(std::max(longest, *chart_.mark) / start, 1.6) : longest * 1.4);
    std::vector<std::string> names;
    for (const run::Bar& bar : chart_.bars) {
      const auto place = static_cast<double>(names.size());
      names.push_back(bar.name);
      const QColor colour = colourOf(bar.role, theme_);
      auto* drawn = new QCPBars(plot_.yAxis, plot_.xAxis);
      drawn->setPen(QPen(colour, 1, bar.isFaint ? Qt::DashLine : Qt::SolidLine));
      drawn->setBrush(bar.isFaint ? theme_.wash(colour, 0.25) : colour);
      drawn->setWidth(std::min(0.62, 0.2 * count));
      drawn->setBaseValue(start);
      drawn->addData(place, bar.value);
      if (bar.high > bar.low) addSpread(*drawn, theme_.text)->addData(bar.value - bar.low, bar.high - bar.value);
      addText(bar.high, place, bar.text, theme_.text)->setPositionAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    }
    name(*plot_.yAxis, names);
    plot_.yAxis->setRangeReversed(true);
    plot_.xAxis->setLabel(toQt(chart_.xLabel));
    if (!chart_.mark) return;
    auto* line = new QCPItemStraightLine(&plot_);
    line->point1->setCoords(*chart_.mark, 0);
    line->point2->setCoords(*chart_.mark, 1);
    line->setPen(QPen(theme_.text, 1.2, Qt::DashLine));
  }

  void drawCells(int width) {
    const bool isWide = width >= wideWidth;
    const QFontMetrics metrics(font_);
    const double cellWidth = (width - metrics.horizontalAdvance("128x128x128") - (isWide ? 130.0 : 24.0)) /
                             static_cast<double>(chart_.columns.size());
    const std::vector<std::string> columns = fitHints(cellWidth);
    bool needsKey = false;
    QCPRange range;
    range.lower = HUGE_VAL;
    range.upper = 0;
    for (const run::Cell& cell : chart_.cells)
      if (cell.value) range.expand(*cell.value);
    if (range.lower >= range.upper) range = {0.9 * range.upper, 1.1 * range.upper + 1e-3};
    QCPColorGradient viridis;
    viridis.setColorStops(
        {{0, {68, 1, 84}}, {0.25, {59, 82, 139}}, {0.5, {33, 145, 140}}, {0.75, {94, 201, 98}}, {1, {253, 231, 37}}});
    for (const run::Cell& cell : chart_.cells) {
      const QColor colour = cell.value ? QColor::fromRgb(viridis.color(*cell.value, range)) : theme_.panel;
      auto* box = new QCPItemRect(&plot_);
      box->topLeft->setCoords(cell.column - 0.5, cell.row - 0.5);
      box->bottomRight->setCoords(cell.column + 0.5, cell.row + 0.5);
      box->setBrush(colour);
      box->setPen(QPen(theme_.paper, 2));
      const QColor ink = !cell.value ? theme_.muted : qGray(colour.rgb()) < 128 ? Qt::white : Qt::black;
      const QString text = toQt(cell.text);
      const bool fits = QFontMetrics(font_).horizontalAdvance(text) + 4 <= cellWidth;
      addText(cell.column, cell.row, (fits ? text : withSigns(text)).toStdString(), ink);
      needsKey |= !fits && cell.value;
    }
    name(*plot_.xAxis, columns);
    name(*plot_.yAxis, chart_.rows);
    plot_.yAxis->setRangeReversed(true);
    // Each cell has its figure, so a narrow plot can do without the scale.
    plot_.xAxis->setLabel((isWide ? "" : toQt(chart_.xLabel) + "   ") + (needsKey ? "• default   ★ best" : ""));
    if (!isWide) return;
    plot_.yAxis->setLabel("tile");

    auto* scale = new QCPColorScale(&plot_);
    plot_.plotLayout()->addElement(0, 1, scale);
    scale->setGradient(viridis);
    scale->setDataRange(range);
    scale->setBarWidth(12);
    scale->setLabel(toQt(chart_.xLabel));
    style(*scale->axis());
    scale->axis()->grid()->setVisible(false);
    auto* aligned = new QCPMarginGroup(&plot_);
    plot_.axisRect()->setMarginGroup(QCP::msTop | QCP::msBottom, aligned);
    scale->setMarginGroup(QCP::msTop | QCP::msBottom, aligned);
  }

private:
  /// The columns' hints, one to a line, in short words and in a font that fits them.
  std::vector<std::string> fitHints(double cellWidth) {
    std::vector<std::string> labels;
    double widest = QFontMetrics(font_).horizontalAdvance("•00.0×");
    for (const std::string& hints : chart_.columns) {
      QString label = toQt(hints).replace(',', '\n').replace("occupancy", "occ").replace("latency", "lat");
      label.remove("allow_").remove("num_").remove("worker_");
      widest = std::max<double>(widest, QFontMetrics(font_).size(0, label).width());
      labels.push_back(label.toStdString());
    }
    font_.setPointSizeF(font_.pointSizeF() * std::clamp(cellWidth / (widest + 6), 0.6, 1.0));
    for (QCPAxis* axis : {plot_.xAxis, plot_.yAxis}) axis->setTickLabelFont(font_);
    return labels;
  }

  /// "142× default" as "•142×".
  static QString withSigns(const QString& text) {
    return (text.endsWith(" default") ? "•" : text.endsWith(" best") ? "★" : "") + text.section(' ', 0, 0);
  }

  void style(QCPAxis& axis) const {
    axis.setBasePen(QPen(theme_.border));
    axis.setTickPen(QPen(theme_.border));
    axis.setSubTicks(false);
    axis.setTickLabelColor(theme_.text);
    axis.setLabelColor(theme_.muted);
    axis.setTickLabelFont(font_);
    axis.setLabelFont(font_);
    axis.grid()->setPen(QPen(theme_.wash(theme_.muted, 0.2)));
    axis.grid()->setZeroLinePen(Qt::NoPen);
  }

  static void makeLogarithmic(QCPAxis& axis) {
    axis.setScaleType(QCPAxis::stLogarithmic);
    axis.setTicker(QSharedPointer<LogTicker>::create());
  }

  static void name(QCPAxis& axis, const std::vector<std::string>& names) {
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (size_t place = 0; place < names.size(); ++place)
      ticker->addTick(static_cast<double>(place), toQt(names[place]));
    axis.setTicker(ticker);
    axis.setRange(-0.5, static_cast<double>(names.size()) - 0.5);
    axis.grid()->setVisible(false);
  }

  static QCPErrorBars* addSpread(QCPAbstractPlottable& data, const QColor& colour) {
    auto* spread = new QCPErrorBars(data.keyAxis(), data.valueAxis());
    spread->removeFromLegend();
    spread->setDataPlottable(&data);
    spread->setPen(QPen(colour));
    spread->setSymbolGap(0);
    spread->setWhiskerWidth(7);
    return spread;
  }

  QCPItemText* addText(double x, double y, const std::string& text, const QColor& colour) {
    auto* item = new QCPItemText(&plot_);
    item->position->setCoords(x, y);
    item->setText(toQt(text));
    item->setColor(colour);
    item->setFont(font_);
    item->setPadding({6, 0, 6, 0});
    return item;
  }

  /// Lowers the axis until the right half of every line is above a legend in the corner.
  void makeRoomForLegend(int height) {
    const double line = QFontMetrics(font_).height();
    const double share = std::min(0.5, (std::ssize(chart_.series) + 1.5) * line / std::max(height - 4 * line, line));
    const QCPRange across = plot_.xAxis->range();
    const QCPRange up = plot_.yAxis->range();
    double lowest = up.upper;
    for (const run::Series& series : chart_.series)
      for (const run::Series::Point& point : series.points)
        if (point.x * point.x >= across.lower * across.upper) lowest = std::min(lowest, point.y);
    plot_.yAxis->setRangeLower(std::min(up.lower, up.upper / std::pow(up.upper / lowest, 1 / (1 - share))));
  }

  void addLegend(bool isWide) {
    QCPLegend& legend = *plot_.legend;
    legend.setVisible(true);
    legend.setBorderPen(Qt::NoPen);
    legend.setBrush(Qt::NoBrush);
    legend.setTextColor(theme_.text);
    legend.setFont(font_);
    legend.setRowSpacing(0);
    legend.setIconSize(22, 12);
    if (!isWide) {
      // The lines rise to the right, which leaves this corner free.
      plot_.axisRect()->insetLayout()->setInsetAlignment(0, Qt::AlignRight | Qt::AlignBottom);
      plot_.axisRect()->insetLayout()->setMargins({2, 2, 2, 2});
      QColor veil = theme_.paper;
      veil.setAlphaF(0.7F);
      legend.setBrush(veil);
      return;
    }
    auto* side = new QCPLayoutGrid;
    plot_.plotLayout()->addElement(0, 1, side);
    plot_.plotLayout()->setColumnStretchFactor(1, 0.001);
    side->addElement(0, 0, &legend);
    side->addElement(1, 0, new QCPLayoutElement(&plot_));
    side->setRowStretchFactor(0, 0.001);
    side->setMargins({0, 8, 4, 0});
  }

  QCustomPlot& plot_;
  const run::Chart& chart_;
  Theme theme_ = currentTheme();
  QFont font_ = QApplication::font();
};

} // namespace

QColor colourOf(Role role, const Theme& theme) {
  switch (role) {
  case Role::Original: return {0xE6, 0x9F, 0x00};
  case Role::Conversion: return theme.paper.lightness() < 128 ? QColor(0x56, 0xB4, 0xE9) : QColor(0x00, 0x72, 0xB2);
  case Role::OtherForm: return {0xCC, 0x79, 0xA7};
  case Role::Tuned: return {0x00, 0x9E, 0x73};
  case Role::Failed: return theme.bad;
  case Role::Limit: break;
  }
  return theme.muted;
}

ChartView::ChartView(const QString& name, QWidget* parent) : QWidget(parent), empty_(plainLabel(this, name + "Empty")) {
  setObjectName(name);
  setAccessibleName(name + " chart");
  empty_->setAlignment(Qt::AlignCenter);
  empty_->setProperty("muted", true);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(empty_);
  onThemeChange(this, [this] { present(chart_); });
}

void ChartView::present(run::Chart chart) {
  chart_ = std::move(chart);
  isDrawn_ = false;
  if (isVisible()) draw();
}

void ChartView::showEvent(QShowEvent* /*event*/) {
  if (!isDrawn_) draw();
}

void ChartView::resizeEvent(QResizeEvent* /*event*/) {
  // Labels and the legend are fitted to the size, which need not be followed pixel by pixel.
  const QSize change = size() - drawnSize_;
  const bool isOther = std::abs(change.width()) > 16 || std::abs(change.height()) > 16;
  // Not at once: showing a new plot may be what resizes this, and drawing deletes that plot.
  if (isDrawn_ && isOther) QTimer::singleShot(0, this, [this] { present(chart_); });
}

void ChartView::draw() {
  isDrawn_ = true;
  drawnSize_ = size();
  delete std::exchange(plot_, nullptr);
  const bool isEmpty = chart_.series.empty() && chart_.bars.empty() && chart_.cells.empty();
  empty_->setText(toQt(chart_.whyEmpty));
  empty_->setVisible(isEmpty);
  if (isEmpty) return;

  plot_ = new QCustomPlot(this);
  plot_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  plot_->setMinimumSize(8, 8); // It cannot paint into nothing.
  Painter painter(*plot_, chart_);
  if (!chart_.series.empty()) painter.drawSeries(width() >= wideWidth, height());
  if (!chart_.bars.empty()) painter.drawBars();
  if (!chart_.cells.empty()) painter.drawCells(width());
  layout()->addWidget(plot_);
  plot_->show();
}

Picture ChartView::picture() {
  if (!isDrawn_) draw();
  const QSize whole = size().expandedTo({wideWidth, 320});
  return {objectName(), whole, [this, whole](QPainter& painter) {
            if (plot_ == nullptr) return painter.drawText(QRect({}, whole), Qt::AlignCenter, empty_->text());
            // QCustomPlot draws only with a painter of its own kind.
            QPicture recording;
            QCPPainter recorder(&recording);
            recorder.setMode(QCPPainter::pmVectorized);
            plot_->toPainter(&recorder, whole.width(), whole.height());
            recorder.end();
            painter.drawPicture(0, 0, recording);
          }};
}

} // namespace tilescope::views
