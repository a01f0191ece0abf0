#pragma once

#include "views/run/chart_view.h"
#include "views/run/launch_editor.h"

#include <QPushButton>
#include <QTabWidget>

namespace tilescope::views {

/// The launch, and a run's plots and text.
class RunPages : public QTabWidget {
public:
  enum Page { Launch, Time, Throughput, Roofline, Tuning, Native, Details };

  explicit RunPages(QWidget* parent);

  /// `model` may be null.
  void present(const run::Shown& shown, const advisor::Prediction* model, const std::vector<run::NativeRun>& native,
               const QString& details);
  /// A line above the roofline; none if it is empty.
  void setModelNote(const QString& text);
  LaunchEditor& launch() const { return *launch_; }
  /// It stands below the launch once that is edited.
  QPushButton& keepLaunchButton() const { return *keepLaunch_; }
  /// Of the plots on the current page, or of the times if it has none.
  Picture picture() const;

private:
  LaunchEditor* launch_ = new LaunchEditor(this);
  ChartView* time_ = new ChartView("time", this);
  ChartView* bandwidth_ = new ChartView("bandwidth", this);
  ChartView* arithmetic_ = new ChartView("arithmetic", this);
  ChartView* roofline_ = new ChartView("roofline", this);
  ChartView* tuning_ = new ChartView("tuning", this);
  ChartView* native_ = new ChartView("native", this);
  QLabel* modelNote_;
  QPushButton* keepLaunch_ = new QPushButton("Use This Launch Everywhere", this);
  QPlainTextEdit* details_ = new QPlainTextEdit(this);
};

} // namespace tilescope::views
