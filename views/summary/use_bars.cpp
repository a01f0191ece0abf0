#include "views/summary/use_bars.h"

#include "views/common/theme.h"
#include "views/run/chart_view.h"

#include <QPainter>

namespace tilescope::views {
namespace {

using advisor::Summary;

constexpr double gap = 8;
/// The titles and the times come before the parts.
constexpr int rowsAbove = 2;

QString sourceOf(bool isMeasured) { return isMeasured ? "measured" : "modelled"; }

} // namespace

UseBars::UseBars(QWidget* parent) : Canvas("Use of the GPU", parent) {}

double UseBars::rowHeight() { return std::round(QFontMetricsF(smallFont()).height()) + 5; }

void UseBars::present(const Summary& summary) {
  summary_ = summary;
  setFixedHeight(static_cast<int>(rowHeight() * (rowsAbove + Summary::parts.size() + 1)));
  update();
}

void UseBars::draw(QPainter& painter) {
  const Theme theme = currentTheme();
  const double labels = QFontMetricsF(painter.font()).horizontalAdvance("Instructions") + gap;
  QRectF row(0, rowHeight(), labels, rowHeight());
  drawLabel(painter, row, "Time", theme.text);
  for (const std::string_view part : Summary::parts) {
    row.translate(0, rowHeight());
    drawLabel(painter, row, toQt(part), theme.text);
  }
  const double column = summary_.conversion ? (width() - labels - gap) / 2 : width() - labels;
  drawSide(painter, summary_.source, true, {labels, 0, column, rowHeight()});
  if (summary_.conversion)
    drawSide(painter, *summary_.conversion, false, {labels + column + gap, 0, column, rowHeight()});
  row = {0, row.bottom(), static_cast<double>(width()), rowHeight()};
  drawLabel(painter, row,
            summary_.source.isMeasured ? "A full bar is the peak. Bold is measured, the rest modelled."
                                       : "A full bar is the card's peak. All figures are modelled.",
            theme.muted);
}

void UseBars::drawSide(QPainter& painter, const Summary::Side& side, bool isSource, QRectF row) {
  const Theme theme = currentTheme();
  const QColor colour = colourOf(isSource ? run::Role::Original : run::Role::Conversion, theme);
  const QString title = isSource ? "Source" : "cuTile";
  drawKey(painter, row, {{colour, title}});
  const auto drawBar = [&](std::string_view name, const advisor::Use& use) {
    row.translate(0, rowHeight());
    const QRectF track = row.adjusted(0, 1, 0, -1);
    painter.fillRect(track, theme.panel);
    painter.fillRect(QRectF(track.topLeft(), QSizeF(std::round(track.width() * use.share), track.height())),
                     theme.wash(colour, 0.45));
    QFont font = smallFont();
    font.setBold(use.isMeasured);
    painter.setFont(font);
    drawLabel(painter, track.adjusted(4, 0, -2, 0), toQt(use.figure), theme.text);
    painter.setFont(smallFont());
    const QString share = name == "time" ? "" : QString(", %1% of the peak").arg(qRound(100 * use.share));
    addSpot({track, title + ", " + toQt(name) + ": " + toQt(use.figure) + (use.figure.ends_with('%') ? "" : share) +
                        ", " + sourceOf(use.isMeasured)});
  };
  const double longest = std::max(summary_.source.seconds, summary_.conversion ? summary_.conversion->seconds : 0);
  drawBar("time", {side.seconds / longest, advisor::formatSeconds(side.seconds), side.isMeasured});
  for (size_t part = 0; part < side.uses.size(); ++part) drawBar(Summary::parts.at(part), side.uses[part]);
}

} // namespace tilescope::views
