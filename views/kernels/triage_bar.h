#pragma once

#include "core/triage/triage.h"

#include <QWidget>

class QGridLayout;
class QToolButton;
class QTreeWidget;

namespace tilescope::views {

/// How many kernels can move, get faster or get slower, and what holds back the others. Each count is a filter.
class TriageBar : public QWidget {
public:
  explicit TriageBar(QWidget* parent);

  /// Marks the count that stands for `filter`.
  void present(const triage::Triage& triage, const triage::Filter& filter);

  std::function<void(const triage::Filter&)> filterChosen;

private:
  struct Count {
    QString text; ///< With %1 for the number.
    triage::Filter filter;
    QToolButton* button;
  };

  void resizeEvent(QResizeEvent* event) override;
  /// In two rows if one is too narrow.
  void placeCounts();
  void listBlockers(const triage::Triage& triage);

  QGridLayout* grid_;
  int columns_ = 0;
  std::vector<Count> counts_;
  std::vector<triage::Blocker> blockers_;
  QTreeWidget* blockerList_;
};

} // namespace tilescope::views
