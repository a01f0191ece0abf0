#pragma once

#include "core/run/client/charts.h"
#include "views/common/saving.h"
#include "views/common/theme.h"

#include <QWidget>

class QCustomPlot;
class QLabel;

namespace tilescope::views {

/// Okabe and Ito's colours, which stay apart for the colour-blind; in a chart each role has its own shape too.
QColor colourOf(run::Role role, const Theme& theme);

/// Draws one chart in the current theme, or says why there is none.
class ChartView : public QWidget {
public:
  ChartView(const QString& name, QWidget* parent);

  void present(run::Chart chart);
  const run::Chart& chart() const { return chart_; }
  Picture picture();

protected:
  void showEvent(QShowEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

private:
  void draw();

  run::Chart chart_;
  bool isDrawn_ = false;
  QSize drawnSize_;
  QLabel* empty_;
  QCustomPlot* plot_ = nullptr;
};

} // namespace tilescope::views
