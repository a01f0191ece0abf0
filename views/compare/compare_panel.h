#pragma once

#include "core/comparison/comparison.h"
#include "views/common/latest_job.h"
#include "views/common/panel.h"
#include "views/common/saving.h"

class QComboBox;
class QPushButton;
class QSplitter;
class QTreeWidget;

namespace tilescope::views {

/// The kernel as it is now, against a pinned state or another kernel of its file.
class ComparePanel : public Panel {
public:
  ComparePanel(Selection& selection, QWidget* parent);

  std::function<std::optional<advisor::Measurement>(const Subject&)> measurementOf;

private:
  void refresh() override;
  void light(bool scrolls) override;
  void resizeEvent(QResizeEvent* event) override;
  void pin();
  void listChoices();
  comparison::State stateOf(const Subject& subject) const;
  /// Nothing if none is chosen.
  std::optional<comparison::State> baseline();
  void showResult();
  void showOnly(const QString& answer, const QString& text);
  Lines linesAt(int row) const;

  std::optional<Subject> pinned_;
  std::optional<advisor::Measurement> pinnedMeasurement_; ///< It outlasts the run that it is from.
  QString other_;                                         ///< The kernel that is chosen in place of the pin.
  std::optional<std::pair<comparison::State, comparison::State>> compared_;
  comparison::Comparison result_;
  QPushButton* pin_;
  QComboBox* against_;
  QLabel* sign_;
  QLabel* answer_;
  QLabel* basis_;
  QSplitter* tables_;
  QTreeWidget* figures_;
  QTreeWidget* diff_;
  LatestJob job_{this};
};

} // namespace tilescope::views
