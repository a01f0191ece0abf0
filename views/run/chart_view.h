#pragma once

#include "core/run/client/charts.h"
#include "views/common/saving.h"

#include <QWidget>

class QCustomPlot;
class QLabel;

namespace tilescope::views {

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
