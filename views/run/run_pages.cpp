#include "views/run/run_pages.h"

#include "views/common/theme.h"
#include "views/common/widgets.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>

namespace tilescope::views {

RunPages::RunPages(QWidget* parent) : QTabWidget(parent), modelNote_(noteLabel(this, "modelNote")) {
  setObjectName("runPages");
  setDocumentMode(true);
  auto* throughput = new QWidget(this);
  auto* pair = new QHBoxLayout(throughput);
  pair->setContentsMargins({});
  pair->setSpacing(0);
  pair->addWidget(bandwidth_, 1);
  pair->addWidget(arithmetic_, 1);
  details_->setObjectName("runDetails");
  details_->setAccessibleName("Details of the run");
  details_->setReadOnly(true);
  details_->setFrameShape(QFrame::NoFrame);
  details_->setLineWrapMode(QPlainTextEdit::NoWrap);
  onThemeChange(details_, [this] { details_->setFont(codeFont()); });

  keepLaunch_->setObjectName("keepLaunch");
  keepLaunch_->setToolTip("Save it in the project file, for the check, Memory, Summary and the command line");
  keepLaunch_->hide();
  connect(launch_, &LaunchEditor::textChanged, this, [this] { keepLaunch_->setVisible(launch_->isEdited()); });

  addTab(stacked({launch_, keepLaunch_}), "Launch");
  addTab(time_, "Time");
  addTab(throughput, "Throughput");
  addTab(stacked({modelNote_, roofline_}), "Roofline");
  addTab(tuning_, "Tuning");
  addTab(native_, "Native");
  addTab(details_, "Details");
  roofline_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setCurrentIndex(Roofline);
}

void RunPages::present(const run::Shown& shown, const advisor::Prediction* model,
                       const std::vector<run::NativeRun>& native, const QString& details) {
  time_->present(run::timeChart(shown));
  bandwidth_->present(run::bandwidthChart(shown));
  arithmetic_->present(run::arithmeticChart(shown));
  arithmetic_->setVisible(!arithmetic_->chart().series.empty());
  roofline_->present(run::rooflineChart(shown, model));
  tuning_->present(run::tuningChart(shown));
  native_->present(run::nativeChart(native));
  if (details != details_->toPlainText()) details_->setPlainText(details);
}

void RunPages::setModelNote(const QString& text) {
  modelNote_->setText(text);
  modelNote_->setVisible(!text.isEmpty());
}

Picture RunPages::picture() const {
  auto* single = currentIndex() == Roofline ? roofline_ : dynamic_cast<ChartView*>(currentWidget());
  if (currentIndex() != Throughput) return (single != nullptr ? single : time_)->picture();
  if (arithmetic_->isHidden()) return bandwidth_->picture();
  const Picture left = bandwidth_->picture();
  const Picture right = arithmetic_->picture();
  return {"throughput", {left.size.width() + right.size.width(), left.size.height()}, [left, right](QPainter& painter) {
            left.paint(painter);
            painter.translate(left.size.width(), 0);
            right.paint(painter);
          }};
}

} // namespace tilescope::views
